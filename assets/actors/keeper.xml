<actor name="keeper" geometry="props/barrel.obj" speed="1.4">
  <script>keeper.sc</script>
</actor>

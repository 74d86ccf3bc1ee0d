<scene name="jetty">
  <actor name="gull" at="12 4 -3"/>
  <sound loop="sea/foghorn.wav"/>
</scene>

<scene name="lamp_room">
  <light at="0 17 0" color="255 240 200"/>
  <actor name="keeper" at="1 16 0"/>
</scene>

<world name="island">
  <place geometry="tower.obj" scene="lamp_room" at="0 0 0"/>
  <place scene="jetty" at="40 0 12"/>
</world>

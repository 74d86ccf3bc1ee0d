<window name="inventory" size="320 240">
  <slot icon="icons/oil#1.tga" at="8 8"/>
</window>

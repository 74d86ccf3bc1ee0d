on dusk {
  walk("lamp_room");
  trigger("lamp", "light");
}

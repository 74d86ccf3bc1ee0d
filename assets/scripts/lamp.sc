on light {
  spend("oil", 1);
  play("intro.mot");
}

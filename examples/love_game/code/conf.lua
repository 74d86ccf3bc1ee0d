function love.conf(settings)
  settings.window.title = "Crates"
  settings.window.width, settings.window.height = 480, 400
end

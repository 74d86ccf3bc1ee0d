-- The conf.lua of a LÖVE program that needs no display.
function love.conf(settings)
  for _, name in ipairs({ "audio", "graphics", "joystick", "sound", "video", "window" }) do
    settings.modules[name] = false
  end
end

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end

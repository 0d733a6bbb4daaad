function love.conf(settings)
    settings.identity = "owstream-valley"
    settings.version = "11.3"
    settings.window.title = "owstream in LÖVE"
    settings.window.width, settings.window.height = 864, 576
    settings.modules.audio, settings.modules.sound, settings.modules.joystick = false, false, false
end

-- Plays the game from a file, in place of the keyboard. Each line is one of:
--
--     hold FRAMES [KEY...]    Holds keys, by LÖVE's names: hold 60 right lshift
--     report                  Prints the state of the game as a line of JSON.
--     screenshot FILE         Writes a PNG.

local function report(game)
    local hero, chunks = game.hero, {}
    for key in pairs(game.view.chunks) do
        if key.layer == game.ground.layer then chunks[#chunks + 1] = ("[%d,%d]"):format(key.x, key.y) end
    end
    local form = '{"hero":[%f,%f],"gems":%d,"late_frames":%d,"chunks":[%s]}'
    print(form:format(hero.x, hero.y, hero.gems, game.late_frames, table.concat(chunks, ",")))
end

local function screenshot(path)
    love.graphics.captureScreenshot(function(picture)
        local file = assert(io.open(path, "wb"))
        file:write(picture:encode("png"):getString())
        file:close()
    end)
    coroutine.yield({})
end

-- Returns a function that gives the set of keys for each frame, and nil at the end.
return function(path, game)
    return coroutine.wrap(function()
        for line in io.lines(path) do
            local command, rest = line:gsub("^\239\187\191", ""):match("^%s*(%S*)%s*(.-)%s*$")
            if command == "report" then
                report(game)
            elseif command == "screenshot" then
                screenshot(rest)
            elseif command == "hold" and rest:find("^%d") then
                local held = {}
                for key in rest:gmatch("%s(%S+)") do held[key] = true end
                for _ = 1, tonumber(rest:match("%d+")) do coroutine.yield(held) end
            elseif command ~= "" then
                error("The script has a line that is not hold, report or screenshot: " .. line, 0)
            end
        end
    end)
end

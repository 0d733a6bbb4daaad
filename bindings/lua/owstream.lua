-- owstream for LuaJIT and LÖVE. Copy this file and the folder beside it. docs/lua.md is the manual.
local root = ...
local native = require(root .. ".native")
local World = require(root .. ".world")
local PARTS = "content chunks saves entities observer tiles queries streaming inspecting reading clients leases"
for part in PARTS:gmatch("%S+") do
    require(root .. "." .. part)
end

local owstream = {
    C = native.C, -- The whole C API.
    version = native.text(native.C.ows_version()),
    open = World.open,
    key = require(root .. ".keys").make,
    write_pack = require(root .. ".pack").write_pack,
    save_file = require(root .. ".save_file"),
    planes_from_matrix = require(root .. ".queries").planes_from_matrix,
    ASSET_LAYER = native.C.OWS_ASSET_LAYER,
}
for _, prefix in ipairs({ "TILE_", "FLIP_" }) do
    for name, value in pairs(native.constants("OWS_" .. prefix)) do
        owstream[prefix .. name:upper()] = value
    end
end
return owstream

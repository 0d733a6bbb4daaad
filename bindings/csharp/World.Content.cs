using System;
using Owstream.Native;

namespace Owstream
{
    // Layers, spaces and portals.
    public sealed unsafe partial class World
    {
        public int LayerCount => (int)Info.layer_count;
        public int SpaceCount => (int)Info.space_count;
        public ulong Seed => Info.seed;

        public string Name
        {
            get
            {
                string name = Utf8.Read(Info.name);
                GC.KeepAlive(this);
                return name;
            }
        }

        /// <summary>A copy of the bytes that the pack was given.</summary>
        public byte[] ReadMetadata() => Copy(Info.metadata, Info.metadata_size);

        public int FindLayer(string name)
        {
            uint layer = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_layer_find(Handle, scratch.Text(name), &layer, &error), &error);
            return (int)layer;
        }

        public LayerInfo GetLayer(int layer)
        {
            var raw = new ows_layer_info { struct_size = (uint)sizeof(ows_layer_info) };
            ows_error error;
            Check.Ok(Ows.ows_layer_get_info(Handle, (uint)layer, &raw, &error), &error);
            return new LayerInfo
            {
                Name = Utf8.Read(raw.name),
                Format = Utf8.Read(raw.format),
                CellSize = *(Double3*)raw.cell_size,
                LodCount = (int)raw.lod_count,
                Metadata = Copy(raw.metadata, raw.metadata_size),
                MinCell = new ChunkKey(raw.min_cell[0], raw.min_cell[1], raw.min_cell[2], layer),
                MaxCell = new ChunkKey(raw.max_cell[0], raw.max_cell[1], raw.max_cell[2], layer),
                ByBounds = (raw.flags & Ows.OWS_LAYER_BY_BOUNDS) != 0,
                State = (LayerState)raw.state,
            };
        }

        /// <summary>Adds a layer for chunks that you write. Allowed until the first observer is added.</summary>
        public int AddLayer(string name, Double3 cellSize) => AddLayer(name, cellSize, new ows_layer_desc());

        int AddLayer(string name, Double3 cellSize, ows_layer_desc desc)
        {
            using (var scratch = Scratch.Begin())
            {
                desc.struct_size = (uint)sizeof(ows_layer_desc);
                desc.name = scratch.Text(name);
                *(Double3*)desc.cell_size = cellSize;
                uint layer = 0;
                ows_error error;
                Check.Ok(Ows.ows_layer_add(Handle, &desc, &layer, &error), &error);
                return (int)layer;
            }
        }

        /// <summary>
        /// Adds an entity layer that no pack has, or finds it, as AddLayer does. An entity that has only moved is saved
        /// every positionIntervalS, or with 0 in every commit. With byBounds, each streams by its bounds and Distance.
        /// </summary>
        public int AddEntityLayer(string name, Double3 cellSize, double positionIntervalS = 0, bool byBounds = false)
        {
            using (var scratch = Scratch.Begin())
            {
                var desc = new ows_entity_layer_desc { struct_size = (uint)sizeof(ows_entity_layer_desc) };
                desc.name = scratch.Text(name);
                *(Double3*)desc.cell_size = cellSize;
                desc.position_interval_s = positionIntervalS;
                desc.flags = byBounds ? (uint)Ows.OWS_LAYER_BY_BOUNDS : 0;
                uint layer = 0;
                ows_error error;
                Check.Ok(Ows.ows_entity_layer_add(Handle, &desc, &layer, &error), &error);
                return (int)layer;
            }
        }

        /// <summary>Adds a tile layer that no pack has, or finds it. 0 tiles in a chunk asks for the default.</summary>
        public TileGrid AddTileLayer(string name, Double3 tileSize, int chunkX = 0, int chunkY = 0, int chunkZ = 0)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_tile_layer_desc desc = TileGrid.Describe(scratch, name, tileSize, chunkX, chunkY, chunkZ);
                ows_error error;
                Check.Ok(Ows.ows_tile_layer_add(Handle, &desc, null, &error), &error);
            }
            return new TileGrid(this, name);
        }

        public int FindSpace(string name)
        {
            uint space = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_space_find(Handle, scratch.Text(name), &space, &error), &error);
            return (int)space;
        }

        public SpaceInfo GetSpace(int space)
        {
            var raw = new ows_space_info { struct_size = (uint)sizeof(ows_space_info) };
            ows_error error;
            Check.Ok(Ows.ows_space_get_info(Handle, (uint)space, &raw, &error), &error);
            var info = new SpaceInfo { Name = Utf8.Read(raw.name), Min = *(Double3*)raw.min, Max = *(Double3*)raw.max };
            GC.KeepAlive(this);
            return info;
        }

        public int AddSpace(string name)
        {
            uint space = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_space_add(Handle, scratch.Text(name), &space, &error), &error);
            return (int)space;
        }

        /// <summary>The portals of the packs.</summary>
        public Portal[] ReadPortals()
        {
            ows_world_info info = Info;
            var portals = new Portal[info.portal_count];
            for (int i = 0; i < portals.Length; ++i)
            {
                ows_portal* raw = info.portals + i;
                portals[i] = new Portal
                {
                    From = *(Double3*)raw->from,
                    To = *(Double3*)raw->to,
                    FromSpace = (int)raw->from_space,
                    ToSpace = (int)raw->to_space,
                    Radius = raw->radius,
                };
            }
            GC.KeepAlive(this);
            return portals;
        }

        /// <summary>Returns a handle for Release.</summary>
        public ulong AddPortal(Portal portal)
        {
            ows_portal raw = portal.ToRaw();
            ulong handle = 0;
            ows_error error;
            Check.Ok(Ows.ows_portal_add(Handle, &raw, &handle, &error), &error);
            return handle;
        }

        ows_world_info Info
        {
            get
            {
                var raw = new ows_world_info { struct_size = (uint)sizeof(ows_world_info) };
                ows_error error;
                Check.Ok(Ows.ows_world_get_info(Handle, &raw, &error), &error);
                return raw;
            }
        }

        byte[] Copy(void* data, ulong size)
        {
            byte[] copy = new ReadOnlySpan<byte>(data, (int)size).ToArray();
            GC.KeepAlive(this);
            return copy;
        }
    }
}

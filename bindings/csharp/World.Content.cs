using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    // Layers, spaces, portals, chunks, assets and the floating origin.
    public sealed unsafe partial class World
    {
        public int LayerCount => (int)Info.layer_count;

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
                ByBounds = (raw.flags & Ows.OWS_LAYER_BY_BOUNDS) != 0,
                State = (LayerState)raw.state,
            };
        }

        /// <summary>Adds a layer for chunks that you write. Allowed until the first observer is added.</summary>
        public int AddLayer(string name, Double3 cellSize)
        {
            using (var scratch = Scratch.Begin())
            {
                var desc = new ows_layer_desc { struct_size = (uint)sizeof(ows_layer_desc), name = scratch.Text(name) };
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
                var desc = new ows_tile_layer_desc { struct_size = (uint)sizeof(ows_tile_layer_desc) };
                desc.name = scratch.Text(name);
                *(Double3*)desc.tile_size = tileSize;
                desc.chunk_tiles[0] = (uint)chunkX;
                desc.chunk_tiles[1] = (uint)chunkY;
                desc.chunk_tiles[2] = (uint)chunkZ;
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
            var raw = new ows_portal { from_space = (uint)portal.FromSpace, to_space = (uint)portal.ToSpace };
            raw.radius = portal.Radius;
            *(Double3*)raw.from = portal.From;
            *(Double3*)raw.to = portal.To;
            ulong handle = 0;
            ows_error error;
            Check.Ok(Ows.ows_portal_add(Handle, &raw, &handle, &error), &error);
            return handle;
        }

        public ChunkInfo Explain(ChunkKey key)
        {
            ows_chunk_info raw = InfoOf(key);
            string reason = Utf8.Read(raw.reason);
            return new ChunkInfo { State = (ChunkState)raw.state, Reason = reason, Urgency = raw.urgency };
        }

        /// <summary>The library's own bytes of a resident chunk or asset, until the next Update; or none.</summary>
        public ReadOnlySpan<byte> GetBytes(ChunkKey key)
        {
            ows_chunk_info raw = InfoOf(key);
            return new ReadOnlySpan<byte>(raw.data, raw.data == null ? 0 : (int)raw.size);
        }

        /// <summary>Counts your mesh or texture against the budget, and perhaps frees the library's bytes.</summary>
        public void SetCost(ChunkKey key, long hostBytes, bool dropBytes = false)
        {
            if (dropBytes) ++Drops;
            uint flags = dropBytes ? (uint)Ows.OWS_COST_DROP_BYTES : 0;
            ows_error error;
            Check.Ok(Ows.ows_chunk_set_cost(Handle, &key.Raw, (ulong)hostBytes, flags, &error), &error);
        }

        public ChunkKey FindAsset(string name)
        {
            var key = new ChunkKey();
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_asset_find(Handle, scratch.Text(name), &key.Raw, &error), &error);
            return key;
        }

        /// <summary>Loads an asset in the background, and keeps it until its handle is given to Release.</summary>
        public ulong AcquireAsset(string name)
        {
            ulong handle = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_asset_acquire(Handle, scratch.Text(name), &handle, &error), &error);
            return handle;
        }

        public void Release(ulong handle)
        {
            ows_error error;
            Check.Ok(Ows.ows_handle_release(Handle, handle, &error), &error);
        }

        /// <summary>Keeps the origin near an observer, on a layer's cell corners. Null leaves it still.</summary>
        public void FollowWithOrigin(Observer observer, int layer = 0, double distance = 0)
        {
            ows_error error;
            Check.Ok(Ows.ows_origin_follow(Handle, observer?.Id ?? 0, (uint)layer, distance, &error), &error);
        }

        public Double3 Origin => ToWorld(new Float3());

        public Float3 ToLocal(Double3 position)
        {
            var local = new Float3();
            ows_error error;
            Check.Ok(Ows.ows_origin_to_local(Handle, &position.X, &local.X, 1, &error), &error);
            return local;
        }

        public Double3 ToWorld(Float3 local)
        {
            var position = new Double3();
            ows_error error;
            Check.Ok(Ows.ows_origin_to_world(Handle, &local.X, &position.X, 1, &error), &error);
            return position;
        }

        public void ToLocal(ReadOnlySpan<Double3> positions, Span<Float3> local)
        {
            Check.Room(local.Length, positions.Length, nameof(local));
            ows_error error;
            fixed (Double3* source = &MemoryMarshal.GetReference(positions))
            fixed (Float3* target = &MemoryMarshal.GetReference(local))
                Check.Ok(
                    Ows.ows_origin_to_local(Handle, (double*)source, (float*)target, (uint)positions.Length, &error),
                    &error);
        }

        public void ToWorld(ReadOnlySpan<Float3> local, Span<Double3> positions)
        {
            Check.Room(positions.Length, local.Length, nameof(positions));
            ows_error error;
            fixed (Float3* source = &MemoryMarshal.GetReference(local))
            fixed (Double3* target = &MemoryMarshal.GetReference(positions))
                Check.Ok(
                    Ows.ows_origin_to_world(Handle, (float*)source, (double*)target, (uint)local.Length, &error),
                    &error);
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

        ows_chunk_info InfoOf(ChunkKey key)
        {
            var raw = new ows_chunk_info { struct_size = (uint)sizeof(ows_chunk_info) };
            ows_error error;
            Check.Ok(Ows.ows_chunk_get_info(Handle, &key.Raw, &raw, &error), &error);
            return raw;
        }

        byte[] Copy(void* data, ulong size)
        {
            byte[] copy = new ReadOnlySpan<byte>(data, (int)size).ToArray();
            GC.KeepAlive(this);
            return copy;
        }
    }
}

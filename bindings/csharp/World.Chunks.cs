using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>Keeps a delivered chunk's bytes valid, and in the budget, past its evict.</summary>
    public sealed unsafe class RetainedChunk : IDisposable
    {
        readonly World world;
        readonly void* data;
        readonly int size;
        ulong handle;

        internal RetainedChunk(World world, ulong handle, ows_chunk_info info)
        {
            this.world = world;
            this.handle = handle;
            data = info.data;
            size = info.data == null ? 0 : (int)info.size;
        }

        /// <summary>The library's own bytes, until Dispose or the world's Close.</summary>
        public ReadOnlySpan<byte> Data => handle != 0 && !world.IsClosed
            ? new ReadOnlySpan<byte>(data, size)
            : throw new ObjectDisposedException(nameof(RetainedChunk));

        public void Dispose()
        {
            if (handle != 0 && !world.IsClosed) world.Release(handle);
            handle = 0;
        }
    }

    // Chunks and assets in memory.
    public sealed unsafe partial class World
    {
        public int AssetCount => (int)Info.asset_count;

        public ChunkInfo Explain(ChunkKey key)
        {
            ows_chunk_info raw = InfoOf(key);
            return new ChunkInfo
            {
                State = (ChunkState)raw.state,
                Reason = Utf8.Read(raw.reason),
                Urgency = raw.urgency,
                WantedBy = (int)raw.wanted_by,
                RequiredBy = (int)raw.required_by,
                Size = (long)raw.size,
                HostBytes = (long)raw.host_bytes,
                Prepared = Hooks.FindPrepared(raw.prepared),
            };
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

        /// <summary>For an upload that outlasts the chunk, say.</summary>
        public RetainedChunk Retain(ChunkKey key)
        {
            ows_chunk_info info = InfoOf(key);
            ulong retained = 0;
            ows_error error;
            Check.Ok(Ows.ows_chunk_retain(Handle, &key.Raw, &retained, &error), &error);
            return new RetainedChunk(this, retained, info);
        }

        /// <summary>Describes an asset by its number, which is the X of its key. Any thread may call it.</summary>
        public AssetInfo GetAsset(int asset)
        {
            ows_asset_info raw = InfoOfAsset((uint)asset);
            var needs = new string[raw.asset_count];
            for (int i = 0; i < needs.Length; ++i) needs[i] = Utf8.Read(InfoOfAsset(raw.assets[i]).name);
            var info = new AssetInfo
            {
                Name = Utf8.Read(raw.name),
                Size = (long)raw.size,
                StoredSize = raw.stored_size,
                Assets = needs,
                IsResident = (raw.flags & Ows.OWS_PACK_ASSET_RESIDENT) != 0,
                IsGone = (raw.flags & Ows.OWS_ASSET_GONE) != 0,
            };
            GC.KeepAlive(this);
            return info;
        }

        /// <summary>Any thread and any callback may call it.</summary>
        public ChunkKey FindAsset(string name)
        {
            var key = new ChunkKey();
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_asset_find(worldHandle, scratch.Text(name), &key.Raw, &error), &error);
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

        ows_asset_info InfoOfAsset(uint asset)
        {
            var raw = new ows_asset_info { struct_size = (uint)sizeof(ows_asset_info) };
            ows_error error;
            Check.Ok(Ows.ows_asset_get_info(worldHandle, asset, &raw, &error), &error);
            return raw;
        }

        ows_chunk_info InfoOf(ChunkKey key)
        {
            var raw = new ows_chunk_info { struct_size = (uint)sizeof(ows_chunk_info) };
            ows_error error;
            Check.Ok(Ows.ows_chunk_get_info(Handle, &key.Raw, &raw, &error), &error);
            return raw;
        }
    }
}

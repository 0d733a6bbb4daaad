using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>What a layer is for the whole world. A preloaded one is delivered, but not required or shown.</summary>
    public enum LayerState
    {
        On = Ows.OWS_LAYER_ON,
        Preloaded = Ows.OWS_LAYER_PRELOADED,
        Off = Ows.OWS_LAYER_OFF,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct LayerSwitch
    {
        public int Layer;
        public LayerState State;

        public LayerSwitch(int layer, LayerState state) { Layer = layer; State = state; }
    }

    public struct PoolInfo
    {
        public string Name;
        /// <summary>Null for no limit.</summary>
        public long? BudgetBytes;
        public long UsedBytes, PeakBytes;
        /// <summary>What required chunks and needed assets cost, whether they fit or not.</summary>
        public long RequiredBytes;
    }

    // Uploads, proxies, pools, optional assets, world states and live changes.
    public sealed unsafe partial class World
    {
        /// <summary>The layer of every asset's key.</summary>
        public const int AssetLayer = Ows.OWS_ASSET_LAYER;

        public int PoolCount => (int)Info.pool_count;

        /// <summary>
        /// Gives a layer, or AssetLayer, its rules: once, before the first observer. With uploads, a chunk is not
        /// usable until SetUsable. standsFor are the layers for which this one is the far proxy.
        /// </summary>
        public void SetRules(int layer, bool uploads = false, int[] standsFor = null)
        {
            fixed (int* fine = standsFor)
            {
                var rules = new ows_layer_rules
                {
                    struct_size = (uint)sizeof(ows_layer_rules),
                    flags = uploads ? (uint)Ows.OWS_RULES_UPLOADS : 0,
                    stands_for = (uint*)fine,
                    stands_for_count = (ulong)(standsFor?.Length ?? 0),
                };
                ows_error error;
                Check.Ok(Ows.ows_layer_set_rules(Handle, (uint)layer, &rules, &error), &error);
            }
        }

        /// <summary>Says that a delivered chunk or asset has been uploaded.</summary>
        public void SetUsable(ChunkKey key)
        {
            ows_error error;
            Check.Ok(Ows.ows_chunk_set_usable(Handle, &key.Raw, &error), &error);
        }

        /// <summary>Sets a pool's budget, adds the pool if no pack names it, and returns its number.</summary>
        public int SetPool(string name, long budgetBytes)
        {
            ulong bytes = checked((ulong)budgetBytes);
            uint pool = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_pool_set(Handle, scratch.Text(name), bytes, &pool, &error), &error);
            return (int)pool;
        }

        public PoolInfo GetPool(int pool)
        {
            var raw = new ows_pool_info { struct_size = (uint)sizeof(ows_pool_info) };
            ows_error error;
            Check.Ok(Ows.ows_pool_get_info(Handle, (uint)pool, &raw, &error), &error);
            var info = new PoolInfo
            {
                Name = Utf8.Read(raw.name),
                BudgetBytes = raw.budget_bytes == 0 ? (long?)null : (long)raw.budget_bytes,
                UsedBytes = (long)raw.used_bytes,
                PeakBytes = (long)raw.peak_bytes,
                RequiredBytes = (long)raw.required_bytes,
            };
            GC.KeepAlive(this);
            return info;
        }

        /// <summary>A chunk's or an asset's cost in a pool, as far as that is known.</summary>
        public long GetPoolCost(ChunkKey key, int pool)
        {
            if (pool < 0 || pool >= Ows.OWS_MAX_POOLS) throw new ArgumentOutOfRangeException(nameof(pool));
            ows_chunk_info raw = InfoOf(key);
            return (long)raw.pool_bytes[pool];
        }

        /// <summary>
        /// Declares a delivered chunk's or asset's cost in a pool. If it returns false there is no room: put off the
        /// upload, and call again after some updates.
        /// </summary>
        public bool TrySetPoolCost(ChunkKey key, int pool, long bytes)
        {
            ows_error error;
            int status = Ows.ows_chunk_set_pool_cost(Handle, &key.Raw, (uint)pool, (ulong)bytes, &error);
            if (status != Ows.OWS_ERROR_BUDGET) Check.Ok(status, &error);
            return status == Ows.OWS_OK;
        }

        /// <summary>Asks for an asset that a short budget may take back. Returns a handle for Release.</summary>
        public ulong RequestAsset(string name, int priority = 0)
        {
            ulong handle = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_asset_request(Handle, scratch.Text(name), priority, &handle, &error), &error);
            return handle;
        }

        /// <summary>Changes states in one update, once the new is usable. Returns the ticket of Switched.</summary>
        public ulong SwitchLayers(params LayerSwitch[] states)
        {
            ulong ticket = 0;
            uint count = (uint)states.Length;
            ows_error error;
            fixed (LayerSwitch* raw = states)
                Check.Ok(Ows.ows_layer_switch(Handle, (ows_layer_state*)raw, count, &ticket, &error), &error);
            return ticket;
        }

        /// <summary>Lays a pack or a patch over the world, in the background. Returns the ticket of Mounted.</summary>
        public ulong Mount(string path)
        {
            ulong ticket = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_mount(Handle, scratch.Text(path), &ticket, &error), &error);
            return ticket;
        }

        /// <summary>Quick-loads a snapshot in place, in the background. Returns the ticket of Restored.</summary>
        public ulong Restore(string path)
        {
            ulong ticket = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_restore(Handle, scratch.Text(path), &ticket, &error), &error);
            return ticket;
        }
    }
}

using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>floor(position / region size), and 0 on an unsliced axis.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct RegionKey
    {
        public int X, Y, Z, Space;

        public RegionKey(int x, int y, int z = 0, int space = 0) { X = x; Y = y; Z = z; Space = space; }

        public override string ToString() => $"({X}, {Y}, {Z}) in space {Space}";
    }

    /// <summary>
    /// Simulates a world on many threads. After Setup, any thread may call it, until the world begins to close. Bit i
    /// of a mask stands for the layer at place i of Setup, and the bits after those are for components of your own.
    /// </summary>
    public sealed unsafe class WorldRegions
    {
        readonly World world;
        int[] layers = Array.Empty<int>();

        internal WorldRegions(World world) => this.world = world;

        /// <summary>
        /// Divides the world into regions, once. Their size is in world units and whole cells of each layer, and by
        /// default the largest cell. Run uses `threads`, with its caller: by default one for each core.
        /// </summary>
        public void Setup(int[] layers, Double3 size = default, int? threads = null)
        {
            fixed (int* numbers = layers)
            {
                var desc = new ows_region_setup_desc
                {
                    struct_size = (uint)sizeof(ows_region_setup_desc),
                    layers = (uint*)numbers,
                    layer_count = (uint)layers.Length,
                    threads = Check.Threads(threads),
                };
                *(Double3*)desc.size = size;
                ows_error error;
                Check.Ok(Ows.ows_region_setup(world.Handle, &desc, &error), &error);
            }
            this.layers = (int[])layers.Clone();
        }

        /// <summary>The bit of one of Setup's layers.</summary>
        public ulong MaskOf(int layer)
        {
            int bit = Array.IndexOf(layers, layer);
            if (bit < 0) throw new ArgumentException($"Setup was not given the layer {layer}.", nameof(layer));
            return 1UL << bit;
        }

        /// <summary>
        /// Locks all the regions at once, or throws with Status.Timeout. On a thread that holds a lock it only tries,
        /// and throws with Status.Locked.
        /// </summary>
        public RegionLock Lock(
            ReadOnlySpan<RegionKey> regions, ulong reads = 0, ulong writes = 0, double timeoutS = 30) =>
            Lock(regions, reads, writes, timeoutS, Ows.OWS_OK);

        /// <summary>Does not wait. It returns null if another lock is in the way.</summary>
        public RegionLock TryLock(ReadOnlySpan<RegionKey> regions, ulong reads = 0, ulong writes = 0) =>
            Lock(regions, reads, writes, 0, Ows.OWS_ERROR_LOCKED);

        /// <summary>
        /// Runs a kernel in parallel over the resident regions, and returns how many there were. Each call may write
        /// its own region and read the neighbours. If one throws, so does this, and nothing changes.
        /// </summary>
        public int Run(Action<WorldScope, RegionKey> kernel, ulong reads = 0, ulong writes = 0, double timeoutS = 30)
        {
            if (kernel == null) throw new ArgumentNullException(nameof(kernel));
            var hook = new KernelHook(world.Callbacks, kernel);
            var desc = new ows_run_desc { struct_size = (uint)sizeof(ows_run_desc), reads = reads, writes = writes };
            desc.kernel = KernelHook.Entry;
            desc.user = hook.User;
            uint count = 0;
            ows_error error;
            int status = Ows.ows_region_run(world.Handle, &desc, timeoutS, &count, &error);
            GC.KeepAlive(hook);
            hook.Own.Ok(status, &error);
            return (int)count;
        }

        RegionLock Lock(ReadOnlySpan<RegionKey> regions, ulong reads, ulong writes, double timeoutS, int givesNull)
        {
            fixed (RegionKey* first = &MemoryMarshal.GetReference(regions))
            {
                var desc = new ows_lock_desc { regions = (ows_region*)first, reads = reads, writes = writes };
                desc.struct_size = (uint)sizeof(ows_lock_desc);
                desc.region_count = (uint)regions.Length;
                ows_scope* scope = null;
                ows_error error;
                int status = Ows.ows_region_lock(world.Handle, &desc, timeoutS, &scope, &error);
                if (status != givesNull) Check.Ok(status, &error);
                return scope == null ? null : new RegionLock(world, scope);
            }
        }
    }

    /// <summary>A scope that holds regions. Commit it before its `using` block ends, or its edits are dropped.</summary>
    public sealed unsafe class RegionLock : WorldScope, IDisposable
    {
        // A world's handle is finalized only after the locks that are collected with it.
        readonly World world;

        internal RegionLock(World world, ows_scope* scope) : base(scope, null) => this.world = world;

        ~RegionLock() => Discard();

        /// <summary>
        /// Hands the edits to the world, and unlocks. If it throws, as with Status.Budget, the lock is still held:
        /// commit again after an Update, or dispose of it.
        /// </summary>
        public void Commit()
        {
            ows_error error;
            Check.Ok(Ows.ows_region_unlock(Raw, 0, &error), &error);
            End();
            GC.SuppressFinalize(this);
        }

        /// <summary>Unlocks, unless Commit has, and drops the edits.</summary>
        public void Dispose()
        {
            Discard();
            GC.SuppressFinalize(this);
        }

        void Discard()
        {
            if (HasEnded) return;
            Ows.ows_region_unlock(Raw, Ows.OWS_UNLOCK_DISCARD, null);
            End();
            GC.KeepAlive(world);
        }
    }

    sealed unsafe class KernelHook : Hook
    {
        static readonly ows_kernel_fn run = Run;

        readonly Action<WorldScope, RegionKey> kernel;

        public KernelHook(Callbacks callbacks, Action<WorldScope, RegionKey> kernel) : base(callbacks) =>
            this.kernel = kernel;

        public static IntPtr Entry => Marshal.GetFunctionPointerForDelegate(run);

        // A kernel's exception comes out of its own Run, and not out of an Update on another thread.
        public Callbacks Own { get; } = new Callbacks();

        [MonoPInvokeCallback(typeof(ows_kernel_fn))]
        static int Run(void* user, ows_scope* raw, ows_region* region)
        {
            KernelHook self = Find<KernelHook>(user);
            var scope = new WorldScope(raw, (int)region->space);
            try
            {
                using (self.Callbacks.Enter()) self.kernel(scope, *(RegionKey*)region);
                return Ows.OWS_OK;
            }
            catch (Exception thrown)
            {
                if (scope.IsCancelledBy(thrown)) return Ows.OWS_ERROR_CANCELLED;
                self?.Own.Note(thrown);
                return scope.Fail(Status.Internal, thrown);
            }
            finally { scope.End(); }
        }
    }
}

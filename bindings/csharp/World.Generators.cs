using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// Makes the chunk at `key` by writing it, filling its tiles or spawning its entities through the scope. If it
    /// writes nothing, the chunk is absent. The result must depend only on the seed, the key and what the scope reads.
    /// </summary>
    public delegate void ChunkGenerator(WorldScope scope, ChunkKey key, ulong seed);

    /// <summary>Another layer that a generator reads, as packed or generated, and never as edited.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct GeneratorInput
    {
        public int Layer;
        /// <summary>How many of that layer's cells it may read beyond those that its own cell overlaps.</summary>
        public int Reach;
        readonly uint reserved0, reserved1;

        public GeneratorInput(int layer, int reach = 0) : this() { Layer = layer; Reach = reach; }
    }

    /// <summary>As ows_generator_desc.</summary>
    public struct GeneratorOptions
    {
        public GeneratorInput[] Inputs;
        /// <summary>Change it whenever the generator comes to make something else. The save keeps it.</summary>
        public uint Version;
        /// <summary>Default: 64 KiB, or in a tile layer enough for one tile at each position.</summary>
        public int? MaxChunkBytes;
        /// <summary>Saves each chunk when it is first generated.</summary>
        public bool Keep;
        /// <summary>Takes over a save that was made with another Version.</summary>
        public bool Upgrade;
        /// <summary>Each spawn has a key, unique in its cell, which gives the same id in every Version.</summary>
        public bool EntityKeys;
    }

    public sealed unsafe partial class World
    {
        /// <summary>
        /// Gives a layer a generator for the chunks that neither a pack nor the save has. It runs on workers, several
        /// at once, and may run again for the same key. Allowed until the first observer is added.
        /// </summary>
        public void AddGenerator(int layer, ChunkGenerator generate, GeneratorOptions options = default)
        {
            if (generate == null) throw new ArgumentNullException(nameof(generate));
            var hook = new GeneratorHook(Callbacks, generate);
            fixed (GeneratorInput* inputs = options.Inputs)
            {
                var desc = new ows_generator_desc
                {
                    struct_size = (uint)sizeof(ows_generator_desc),
                    layer = (uint)layer,
                    generate = GeneratorHook.Entry,
                    user = hook.User,
                    max_chunk_bytes = checked((uint)(options.MaxChunkBytes ?? 0)),
                    version = options.Version,
                    inputs = (ows_generator_input*)inputs,
                    input_count = (uint)(options.Inputs?.Length ?? 0),
                    flags = Check.Flag(options.Keep, Ows.OWS_GENERATOR_KEEP)
                        | Check.Flag(options.Upgrade, Ows.OWS_GENERATOR_UPGRADE)
                        | Check.Flag(options.EntityKeys, Ows.OWS_GENERATOR_ENTITY_KEYS),
                };
                ows_error error;
                Check.Ok(Ows.ows_generator_add(Handle, &desc, &error), &error);
            }
            Callbacks.Keep(hook);
            Callbacks.MayStall = true;
        }

        /// <summary>
        /// Generates and saves the cells from min to max inclusive that neither a pack nor the save has, with no
        /// observer. It blocks. An exception stops the work, and what is done stays done.
        /// </summary>
        public void Generate(ChunkKey min, ChunkKey max, Action<long, long> onProgress = null)
        {
            var relay = new ProgressRelay(onProgress, Callbacks);
            WorldHandle world = Handle;
            ++Updates;
            ows_error error;
            relay.Ok(Ows.ows_generator_fill(world, &min.Raw, &max.Raw, relay.OnProgress, relay.User, &error), &error);
        }
    }

    sealed unsafe class GeneratorHook : Hook
    {
        static readonly ows_generate_fn run = Run;

        readonly ChunkGenerator generate;

        public GeneratorHook(Callbacks callbacks, ChunkGenerator generate) : base(callbacks) =>
            this.generate = generate;

        public static IntPtr Entry => Marshal.GetFunctionPointerForDelegate(run);

        [MonoPInvokeCallback(typeof(ows_generate_fn))]
        static int Run(void* user, ows_scope* raw, ows_key* key, ulong seed)
        {
            GeneratorHook self = Find<GeneratorHook>(user);
            if (self == null) return Ows.OWS_ERROR_UNAVAILABLE;
            var scope = new WorldScope(raw, key->space);
            try
            {
                using (self.Callbacks.Enter()) self.generate(scope, new ChunkKey { Raw = *key }, seed);
                return Ows.OWS_OK;
            }
            catch (Exception thrown)
            {
                if (scope.IsCancelledBy(thrown)) return Ows.OWS_ERROR_CANCELLED;
                return scope.Fail(Answer.For(thrown, self.Callbacks), thrown);
            }
            finally { scope.End(); }
        }
    }
}

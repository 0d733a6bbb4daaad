using System;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Owstream.Native;

namespace Owstream
{
    // Layers whose chunks come from the game's own code.
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Adds a layer, or finds a pack's of that name and cell size, and has `source` give each chunk that no pack
        /// has. It runs on workers, and returns null where there is none. Allowed until the first observer is added.
        /// It may give up to maxChunkBytes, and that much budget is reserved before each call.
        /// </summary>
        public int AddSource(
            string name, Double3 cellSize, int maxChunkBytes, Func<ChunkKey, byte[]> source, int lodCount = 1)
        {
            if (source == null) throw new ArgumentNullException(nameof(source));
            return AddAsyncSource(name, cellSize, maxChunkBytes, key => Task.FromResult(source(key)), lodCount);
        }

        /// <summary>The same, for a source that answers later. Closing does not wait for its tasks.</summary>
        public int AddAsyncSource(
            string name, Double3 cellSize, int maxChunkBytes, Func<ChunkKey, Task<byte[]>> source, int lodCount = 1)
        {
            if (source == null) throw new ArgumentNullException(nameof(source));
            var hook = new SourceHook(Callbacks, requests, source);
            int layer = AddLayer(name, cellSize, new ows_layer_desc
            {
                max_chunk_bytes = checked((uint)maxChunkBytes),
                lod_count = checked((uint)lodCount),
                source = SourceHook.Entry,
                user = hook.User,
            });
            Callbacks.Keep(hook);
            Callbacks.MayStall = true;
            return layer;
        }

        /// <summary>
        /// Says that the content from min to max, inclusive in each field, has changed. Resident chunks come again as
        /// Change. Saved edits still win.
        /// </summary>
        public void Invalidate(ChunkKey min, ChunkKey max)
        {
            ows_error error;
            Callbacks.Explain(Ows.ows_world_invalidate(Handle, &min.Raw, &max.Raw, &error), &error);
        }
    }

    sealed unsafe class SourceHook : Hook
    {
        static readonly ows_request_fn serve = Serve;

        readonly Requests requests;
        readonly Func<ChunkKey, Task<byte[]>> source;

        public SourceHook(Callbacks callbacks, Requests requests, Func<ChunkKey, Task<byte[]>> source) : base(callbacks)
        {
            this.requests = requests;
            this.source = source;
        }

        public static IntPtr Entry => Marshal.GetFunctionPointerForDelegate(serve);

        [MonoPInvokeCallback(typeof(ows_request_fn))]
        static void Serve(void* user, ows_request* request)
        {
            SourceHook self = Find<SourceHook>(user);
            if (self == null) Requests.Complete(*request, Status.Unavailable);
            else self.Start(*request);
        }

        void Start(ows_request request)
        {
            Task<byte[]> task;
            try
            {
                using (Callbacks.Enter()) task = source(new ChunkKey { Raw = request.key });
                if (task == null) throw new InvalidOperationException("A source returned null in place of a task.");
            }
            catch (Exception thrown)
            {
                requests.Fail(request, thrown);
                return;
            }
            if (task.IsCompleted)
            {
                Finish(request, task);
                return;
            }
            requests.Defer(request);
            task.ConfigureAwait(false).GetAwaiter().OnCompleted(() =>
            {
                if (requests.Resume(request)) Finish(request, task);
            });
        }

        void Finish(ows_request request, Task<byte[]> task)
        {
            try
            {
                byte[] data = task.GetAwaiter().GetResult();
                if (data?.Length > (long)request.size)
                    throw new InvalidOperationException(
                        $"A source gave {data.Length} bytes, but its layer's maxChunkBytes is {request.size}.");
                if (data == null) Requests.Complete(request, Status.Absent);
                else Requests.Complete(request, Status.Ok, data);
            }
            catch (Exception thrown) { requests.Fail(request, thrown); }
        }
    }
}

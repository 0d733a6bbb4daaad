using System;
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Threading;
using Owstream.Native;

namespace Owstream
{
    // Leads the callbacks of ows_world_desc to the delegates of WorldOptions.
    sealed unsafe class WorldHooks : Hook
    {
        static readonly ows_world_desc_on_log_fn log = Log;
        static readonly ows_world_desc_on_zone_begin_fn begin = Begin;
        static readonly ows_world_desc_on_zone_end_fn end = End;
        static readonly ows_world_desc_prepare_fn prepare = Prepare;
        static readonly ows_world_desc_dispose_fn dispose = Dispose;
        static readonly ows_world_desc_on_marked_fn marked = Marked;
        static readonly ows_world_desc_clock_fn clock = Clock;
        static readonly ows_world_desc_on_progress_fn progress = Progress;

        readonly WorldOptions options;
        // The library holds each result of Prepare by its number here.
        readonly ConcurrentDictionary<int, object> prepared = new ConcurrentDictionary<int, object>();
        int lastPrepared;
        double lastTimeS;

        public WorldHooks(Callbacks callbacks, WorldOptions options) : base(callbacks) => this.options = options.Copy();

        public void PlugInto(ows_world_desc* desc)
        {
            desc->user = User;
            if (options.OnLog != null) desc->on_log = Marshal.GetFunctionPointerForDelegate(log);
            if (options.OnZoneBegin != null) desc->on_zone_begin = Marshal.GetFunctionPointerForDelegate(begin);
            if (options.OnZoneEnd != null) desc->on_zone_end = Marshal.GetFunctionPointerForDelegate(end);
            if (options.OnMarked != null) desc->on_marked = Marshal.GetFunctionPointerForDelegate(marked);
            if (options.Clock != null) desc->clock = Marshal.GetFunctionPointerForDelegate(clock);
            if (options.OnProgress != null) desc->on_progress = Marshal.GetFunctionPointerForDelegate(progress);
            if (options.Prepare == null) return;
            desc->prepare = Marshal.GetFunctionPointerForDelegate(prepare);
            desc->dispose = Marshal.GetFunctionPointerForDelegate(dispose);
        }

        public object FindPrepared(void* number) => prepared.TryGetValue((int)number, out object found) ? found : null;

        [MonoPInvokeCallback(typeof(ows_world_desc_on_log_fn))]
        static void Log(void* user, uint level, byte* text)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (self == null) return;
            try { using (self.Callbacks.Enter()) self.options.OnLog((LogLevel)level, Utf8.Read(text)); }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_on_zone_begin_fn))]
        static ulong Begin(void* user, byte* name)
        {
            WorldHooks self = Find<WorldHooks>(user);
            return self != null && self.Tell(self.options.OnZoneBegin, name) ? 1UL : 0;
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_on_zone_end_fn))]
        static void End(void* user, byte* name, ulong hasBegun)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (hasBegun != 0) self?.Tell(self.options.OnZoneEnd, name);
        }

        bool Tell(Action<string> onZone, byte* name)
        {
            try
            {
                using (Callbacks.Enter()) onZone(Utf8.Read(name));
                return true;
            }
            catch (Exception thrown) { Callbacks.Note(thrown); }
            return false;
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_prepare_fn))]
        static void* Prepare(void* user, ows_key* key, void* data, ulong size)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (self == null) return null;
            try
            {
                object made;
                using (self.Callbacks.Enter())
                    made = self.options.Prepare(new ChunkKey { Raw = *key }, new ReadOnlySpan<byte>(data, (int)size));
                while (made != null)
                {
                    int number = Interlocked.Increment(ref self.lastPrepared);
                    if (number != 0 && self.prepared.TryAdd(number, made)) return (void*)number;
                }
            }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
            return null;
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_dispose_fn))]
        static void Dispose(void* user, ows_key* key, void* number)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (self == null || !self.prepared.TryRemove((int)number, out object made)) return;
            try { using (self.Callbacks.Enter()) self.options.Dispose?.Invoke(new ChunkKey { Raw = *key }, made); }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_on_marked_fn))]
        static void Marked(void* user, ows_world* world, ows_key* keys, uint count)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (self == null) return;
            try { self.options.OnMarked(new ReadOnlySpan<ChunkKey>(keys, (int)count)); }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
        }

        // A clock that throws stands still.
        [MonoPInvokeCallback(typeof(ows_world_desc_clock_fn))]
        static double Clock(void* user)
        {
            WorldHooks self = Find<WorldHooks>(user);
            if (self == null) return 0;
            try { using (self.Callbacks.Enter()) Volatile.Write(ref self.lastTimeS, self.options.Clock()); }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
            return Volatile.Read(ref self.lastTimeS);
        }

        [MonoPInvokeCallback(typeof(ows_world_desc_on_progress_fn))]
        static int Progress(void* user, ulong done, ulong total)
        {
            WorldHooks self = Find<WorldHooks>(user);
            try
            {
                self?.options.OnProgress((long)done, (long)total);
                return 0;
            }
            catch (Exception thrown) { self.Callbacks.Note(thrown); }
            return 1;
        }
    }
}

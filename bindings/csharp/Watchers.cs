using System;
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Threading;
using Owstream.Native;

namespace Owstream
{
    // Leads the library's log and zones to one world's actions. The library knows only a number, so a worker of an
    // abandoned world may still call after the world has been collected.
    sealed unsafe class Watchers
    {
        static readonly ConcurrentDictionary<int, WeakReference<Watchers>> all =
            new ConcurrentDictionary<int, WeakReference<Watchers>>();
        static readonly ows_world_desc_on_log_fn log = Log;
        static readonly ows_world_desc_on_zone_begin_fn begin = Begin;
        static readonly ows_world_desc_on_zone_end_fn end = End;
        static int lastNumber;

        readonly int number = Interlocked.Increment(ref lastNumber);
        readonly Action<LogLevel, string> onLog;
        readonly Action<string> onZoneBegin, onZoneEnd;

        public Watchers(WorldOptions options)
        {
            onLog = options.OnLog;
            onZoneBegin = options.OnZoneBegin;
            onZoneEnd = options.OnZoneEnd;
            all[number] = new WeakReference<Watchers>(this);
        }

        ~Watchers() => all.TryRemove(number, out _);

        public void PlugInto(ows_world_desc* desc)
        {
            desc->user = (void*)number;
            if (onLog != null) desc->on_log = Marshal.GetFunctionPointerForDelegate(log);
            if (onZoneBegin != null) desc->on_zone_begin = Marshal.GetFunctionPointerForDelegate(begin);
            if (onZoneEnd != null) desc->on_zone_end = Marshal.GetFunctionPointerForDelegate(end);
        }

        static Watchers Find(void* user) =>
            all.TryGetValue((int)user, out var weak) && weak.TryGetTarget(out Watchers found) ? found : null;

        // An exception cannot pass through the library, so each of these drops it.
        static void Log(void* user, uint level, byte* text)
        {
            try { Find(user)?.onLog((LogLevel)level, Utf8.Read(text)); }
            catch (Exception) { }
        }

        static ulong Begin(void* user, byte* name)
        {
            try { Find(user)?.onZoneBegin(Utf8.Read(name)); }
            catch (Exception) { return 0; }
            return 1;
        }

        static void End(void* user, byte* name, ulong hasBegun)
        {
            if (hasBegun == 0) return;
            try { Find(user)?.onZoneEnd(Utf8.Read(name)); }
            catch (Exception) { }
        }
    }
}

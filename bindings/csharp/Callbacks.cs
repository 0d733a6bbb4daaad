using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;
using Owstream.Native;

namespace Owstream
{
    // Compilers that work ahead of time let C call only a static method with an attribute of this name.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }

    // What a static callback finds through its `user`. That is only a number, so a delegate that refers to its world
    // does not keep the world alive, and a worker of an abandoned world may still call after it has been collected.
    abstract unsafe class Hook
    {
        static readonly ConcurrentDictionary<int, WeakReference<Hook>> all =
            new ConcurrentDictionary<int, WeakReference<Hook>>();
        static int lastNumber;

        readonly int number = Interlocked.Increment(ref lastNumber);

        protected Hook(Callbacks callbacks)
        {
            Callbacks = callbacks;
            all[number] = new WeakReference<Hook>(this);
        }

        ~Hook() => all.TryRemove(number, out _);

        public void* User => (void*)number;
        protected Callbacks Callbacks { get; }

        // Null once the world has been collected.
        protected static T Find<T>(void* user) where T : Hook =>
            all.TryGetValue((int)user, out var weak) && weak.TryGetTarget(out Hook found) ? (T)found : null;
    }

    // The callbacks of one world or one call. An exception cannot pass through the library's frames, so each callback
    // leaves its own here, on any thread, and the thread that calls the library throws it.
    sealed unsafe class Callbacks
    {
        const int MaxKept = 16;

        [ThreadStatic] static Callbacks running;

        readonly List<Exception> failures = new List<Exception>();
        readonly List<Hook> hooks = new List<Hook>();

        // True in a callback that must not call the world.
        public bool IsRunning => running == this;

        // Whether a wait could go on until its time-out because a callback keeps failing.
        public bool MayStall { get; set; }

        public T Keep<T>(T hook) where T : Hook
        {
            hooks.Add(hook);
            return hook;
        }

        public Entered Enter() => new Entered(this);

        public void Note(Exception thrown)
        {
            lock (failures)
                if (failures.Count < MaxKept && !failures.Contains(thrown)) failures.Add(thrown);
        }

        public void Rethrow()
        {
            Exception first = Take();
            if (first != null) ExceptionDispatchInfo.Capture(first).Throw();
        }

        // A callback's exception comes before the status, which it has probably caused.
        public void Ok(int status, ows_error* error)
        {
            Rethrow();
            Check.Ok(status, error);
        }

        // For a call whose result must not be lost. After a success, an exception waits for the next update.
        public void Explain(int status, ows_error* error)
        {
            if (status < 0) Ok(status, error);
        }

        // No exception may hide that saving has failed, so it becomes the inner one.
        public void Saved(int status, ows_error* error)
        {
            if (status < 0) throw new OwstreamException((Status)status, Utf8.Read(error->message), Take());
        }

        Exception Take()
        {
            lock (failures)
            {
                if (failures.Count == 0) return null;
                Exception first = failures[0];
                failures.RemoveAt(0);
                if (failures.Count > 0 && !first.Data.IsReadOnly) first.Data["Owstream.Others"] = failures.ToArray();
                failures.Clear();
                return first;
            }
        }

        public struct Entered : IDisposable
        {
            readonly Callbacks outer;

            public Entered(Callbacks callbacks)
            {
                outer = running;
                running = callbacks;
            }

            public void Dispose() => running = outer;
        }
    }
}

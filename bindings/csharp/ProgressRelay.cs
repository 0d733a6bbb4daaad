using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    // Carries the progress of one call to a delegate, and that delegate's exception round the library's frames.
    sealed unsafe class ProgressRelay : IDisposable
    {
        // Compilers that work ahead of time let C call only a static method with an attribute of this name.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type signature) { }
        }

        static readonly ows_progress_fn Entry = Report;

        readonly Action<long, long> onProgress;
        GCHandle self;
        ExceptionDispatchInfo failure;

        public ProgressRelay(Action<long, long> onProgress)
        {
            this.onProgress = onProgress;
            self = GCHandle.Alloc(this);
        }

        public IntPtr Callback => onProgress == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(Entry);
        public void* User => (void*)GCHandle.ToIntPtr(self);

        public void Rethrow() => failure?.Throw();
        public void Dispose() => self.Free();

        [MonoPInvokeCallback(typeof(ows_progress_fn))]
        static int Report(void* user, ulong done, ulong total)
        {
            var relay = (ProgressRelay)GCHandle.FromIntPtr((IntPtr)user).Target;
            try
            {
                relay.onProgress((long)done, (long)total);
                return 0;
            }
            catch (Exception thrown)
            {
                relay.failure = ExceptionDispatchInfo.Capture(thrown);
                return 1;
            }
        }
    }
}

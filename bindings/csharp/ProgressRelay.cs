using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    // Carries the progress of one long call to a delegate, and collects the damage that the call names.
    sealed unsafe class ProgressRelay : Hook
    {
        static readonly ows_progress_fn report = Report;
        static readonly ows_damage_fn notePart = NotePart;
        static readonly ows_save_task_on_damage_fn noteSaved = NoteSaved;

        readonly Action<long, long> onProgress;

        public ProgressRelay(Action<long, long> onProgress, Callbacks callbacks = null)
            : base(callbacks ?? new Callbacks()) => this.onProgress = onProgress;

        public List<WorldDamage> WorldDamage { get; } = new List<WorldDamage>();
        public List<SaveDamage> SaveDamage { get; } = new List<SaveDamage>();

        public IntPtr OnProgress => onProgress == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(report);
        public IntPtr OnWorldDamage => Marshal.GetFunctionPointerForDelegate(notePart);
        public IntPtr OnSaveDamage => Marshal.GetFunctionPointerForDelegate(noteSaved);
        public bool IsRunning => Callbacks.IsRunning;

        // Ends the call. Only this keeps the relay alive while the library has its number.
        public void Ok(int status, ows_error* error)
        {
            GC.KeepAlive(this);
            Callbacks.Ok(status, error);
        }

        [MonoPInvokeCallback(typeof(ows_progress_fn))]
        static int Report(void* user, ulong done, ulong total)
        {
            ProgressRelay self = Find<ProgressRelay>(user);
            try
            {
                using (self.Callbacks.Enter()) self.onProgress((long)done, (long)total);
                return 0;
            }
            catch (Exception thrown) { self?.Callbacks.Note(thrown); }
            return 1;
        }

        [MonoPInvokeCallback(typeof(ows_damage_fn))]
        static void NotePart(void* user, ows_key* key, byte* message)
        {
            ProgressRelay self = Find<ProgressRelay>(user);
            try { self.WorldDamage.Add(new WorldDamage(key, message)); }
            catch (Exception thrown) { self?.Callbacks.Note(thrown); }
        }

        [MonoPInvokeCallback(typeof(ows_save_task_on_damage_fn))]
        static void NoteSaved(void* user, ows_save_damage* damage)
        {
            ProgressRelay self = Find<ProgressRelay>(user);
            try { self.SaveDamage.Add(new SaveDamage(damage)); }
            catch (Exception thrown) { self?.Callbacks.Note(thrown); }
        }
    }
}

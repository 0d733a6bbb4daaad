using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>The native library.</summary>
    public static class OwstreamLibrary
    {
        /// <summary>Such as "1.2.3".</summary>
        public static unsafe string Version => Utf8.Read(Ows.ows_version());

#if NETCOREAPP3_0_OR_GREATER
        static IntPtr loaded;

        /// <summary>
        /// Loads the library from the first of these folders that has it. Call it before anything else, where .NET
        /// would not find the library, as when a host loads assemblies from memory. Later calls do nothing.
        /// </summary>
        public static void LoadFrom(params string[] folders)
        {
            if (loaded != IntPtr.Zero) return;
            string file = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? "owstream.dll"
                : RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? "libowstream.dylib" : "libowstream.so";
            string path = folders.Select(folder => Path.Combine(folder, file)).FirstOrDefault(File.Exists)
                ?? throw new DllNotFoundException($"There is no {file} in '{string.Join("' or '", folders)}'.");
            loaded = NativeLibrary.Load(Path.GetFullPath(path));
            NativeLibrary.SetDllImportResolver(
                typeof(Ows).Assembly, (name, assembly, paths) => name == "owstream" ? loaded : IntPtr.Zero);
        }
#endif
    }
}

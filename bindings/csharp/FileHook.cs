using System;
using System.Collections.Concurrent;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;
using Owstream.Native;

namespace Owstream
{
    // An ows_file_reader over WorldOptions.OpenFile. One thread at a time uses each stream.
    sealed unsafe class FileHook : Hook
    {
        static readonly ows_file_reader_open_fn open = Open;
        static readonly ows_request_fn read = Read;
        static readonly ows_file_reader_close_fn close = Close;

        readonly Requests requests;
        readonly Func<string, Stream> openFile;
        readonly ConcurrentDictionary<ulong, Stream> files = new ConcurrentDictionary<ulong, Stream>();
        long lastFile;

        public FileHook(Callbacks callbacks, Requests requests, Func<string, Stream> openFile) : base(callbacks)
        {
            this.requests = requests;
            this.openFile = openFile;
            callbacks.MayStall = true;
        }

        public ows_file_reader ToRaw() => new ows_file_reader
        {
            struct_size = (uint)sizeof(ows_file_reader),
            user = User,
            open = Marshal.GetFunctionPointerForDelegate(open),
            read = Marshal.GetFunctionPointerForDelegate(read),
            close = Marshal.GetFunctionPointerForDelegate(close),
        };

        [MonoPInvokeCallback(typeof(ows_file_reader_open_fn))]
        static int Open(void* user, byte* path, ulong* file, ulong* size)
        {
            FileHook self = Find<FileHook>(user);
            if (self == null) return Ows.OWS_ERROR_UNAVAILABLE;
            Stream stream = null;
            try
            {
                using (self.Callbacks.Enter())
                {
                    stream = self.OpenOrNull(Utf8.Read(path));
                    if (stream == null) return Ows.OWS_ERROR_ABSENT;
                    *size = (ulong)stream.Length;
                }
                *file = (ulong)Interlocked.Increment(ref self.lastFile);
                self.files[*file] = stream;
                return Ows.OWS_OK;
            }
            catch (Exception thrown) { Answer.For(thrown, self.Callbacks); }
            if (stream != null) self.Dispose(stream);
            return Ows.OWS_ERROR_UNAVAILABLE;
        }

        // The library tries a path as a file before it takes it for a folder of slices.
        Stream OpenOrNull(string path)
        {
            try { return openFile(path); }
            catch (FileNotFoundException) { return null; }
            catch (DirectoryNotFoundException) { return null; }
            catch (UnauthorizedAccessException) when (Directory.Exists(path)) { return null; }
        }

        [MonoPInvokeCallback(typeof(ows_request_fn))]
        static void Read(void* user, ows_request* request)
        {
            FileHook self = Find<FileHook>(user);
            if (self == null) Requests.Complete(*request, Status.Unavailable);
            else self.Read(*request);
        }

        void Read(ows_request request)
        {
            try
            {
                var buffer = new Span<byte>(request.buffer, checked((int)request.size));
                Stream stream = files[request.file];
                int filled = 0;
                using (Callbacks.Enter())
                    lock (stream)
                    {
                        stream.Position = (long)request.offset;
                        for (int got = 1; got > 0 && filled < buffer.Length; filled += got)
                            got = stream.Read(buffer.Slice(filled));
                    }
                Requests.Complete(request, Status.Ok, buffer.Slice(0, filled));
            }
            catch (Exception thrown) { requests.Fail(request, thrown); }
        }

        [MonoPInvokeCallback(typeof(ows_file_reader_close_fn))]
        static void Close(void* user, ulong file)
        {
            FileHook self = Find<FileHook>(user);
            if (self != null && self.files.TryRemove(file, out Stream stream)) self.Dispose(stream);
        }

        void Dispose(Stream stream)
        {
            try { using (Callbacks.Enter()) stream.Dispose(); }
            catch (Exception thrown) { Callbacks.Note(thrown); }
        }
    }
}

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Owstream
{
    // Turns the library's strings into C#'s. A name that has been seen before costs no allocation.
    static unsafe class Utf8
    {
        const int MaxKept = 4096, MaxKeptBytes = 1024;

        [ThreadStatic] static Dictionary<uint, string> kept;

        public static string Read(byte* text)
        {
            int size = 0;
            uint hash = 2166136261;
            for (; text != null && text[size] != 0; ++size) hash = unchecked((hash ^ text[size]) * 16777619);
            if (size == 0) return "";
            if (size > MaxKeptBytes) return Encoding.UTF8.GetString(text, size);

            char* letters = stackalloc char[size];
            int length = Encoding.UTF8.GetChars(text, size, letters, size);
            if (kept == null || kept.Count == MaxKept) kept = new Dictionary<uint, string>();
            if (kept.TryGetValue(hash, out string known) && Same(known, letters, length)) return known;
            return kept[hash] = new string(letters, 0, length);
        }

        static bool Same(string known, char* letters, int length)
        {
            if (known.Length != length) return false;
            for (int i = 0; i < length; ++i)
                if (known[i] != letters[i]) return false;
            return true;
        }
    }

    // Unmanaged copies of the arguments of one call, so that the collector has nothing to do. A callback may make a
    // call inside another, so Dispose frees only what was allocated since the matching Begin.
    sealed unsafe class Scratch : IDisposable
    {
        [ThreadStatic] static Scratch ofThread;

        readonly List<IntPtr> blocks = new List<IntPtr>(16);
        readonly Stack<int> starts = new Stack<int>(4);

        public static Scratch Begin()
        {
            Scratch scratch = ofThread ?? (ofThread = new Scratch());
            scratch.starts.Push(scratch.blocks.Count);
            return scratch;
        }

        public byte* Allocate(int size)
        {
            IntPtr block = Marshal.AllocHGlobal(Math.Max(size, 1));
            blocks.Add(block);
            return (byte*)block;
        }

        public byte* Bytes(ReadOnlySpan<byte> bytes)
        {
            byte* copy = Allocate(bytes.Length);
            bytes.CopyTo(new Span<byte>(copy, bytes.Length));
            return copy;
        }

        public byte* Text(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("A name or a path cannot hold a null character.");
            int room = Encoding.UTF8.GetMaxByteCount(text.Length);
            byte* copy = Allocate(room + 1);
            fixed (char* letters = text) copy[Encoding.UTF8.GetBytes(letters, text.Length, copy, room)] = 0;
            return copy;
        }

        public byte** Texts(string[] texts, out uint count)
        {
            count = texts == null ? 0 : (uint)texts.Length;
            if (count == 0) return null;
            var copies = (byte**)Allocate(texts.Length * sizeof(byte*));
            for (int i = 0; i < texts.Length; ++i) copies[i] = Text(texts[i]);
            return copies;
        }

        public void Dispose()
        {
            int start = starts.Pop();
            for (int i = start; i < blocks.Count; ++i) Marshal.FreeHGlobal(blocks[i]);
            blocks.RemoveRange(start, blocks.Count - start);
        }
    }
}

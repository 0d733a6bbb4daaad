using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Owstream;

// Runs the sample of docs/csharp.md that the first argument names, with the others.
static class Manual
{
    static void Main(string[] arguments)
    {
        MethodInfo play = Type.GetType(arguments[0]).GetMethod("Play", BindingFlags.Static | BindingFlags.NonPublic);
        play.Invoke(null, play.GetParameters().Select(_ => (object)arguments.Skip(1).ToArray()).ToArray());
    }
}

partial class InGodot
{
    static void Play(string[] arguments)
    {
        Godot.FileAccess.Pack = File.ReadAllBytes(arguments[0]);
#if NET
        LoadOwstream();
#endif
        using (World world = OpenWorld())
        {
            world.AddObserver(new Double3(), 100).Wait(null);
            Console.WriteLine(BitConverter.ToString(world.GetBytes(new ChunkKey(3, 4)).ToArray()));
        }
    }
}

// Stands in for what the samples use of an exported game, which has one pack in its archive.
namespace Godot
{
    static class OS
    {
        public static string GetExecutablePath() => Path.GetFullPath("game");
    }

    static class ProjectSettings
    {
        public static string GlobalizePath(string path) =>
            path.StartsWith("user://") ? Path.GetFullPath(path.Replace("user://", "")) : path.Replace("res://", "");
    }

    sealed class FileAccess : IDisposable
    {
        public enum ModeFlags { Read = 1 }

        public static byte[] Pack;

        readonly BinaryReader reader = new BinaryReader(new MemoryStream(Pack));

        public static bool FileExists(string path) => path == "res://world.ows";
        public static FileAccess Open(string path, ModeFlags flags) => FileExists(path) ? new FileAccess() : null;
        public ulong GetLength() => (ulong)Pack.Length;
        public ulong GetPosition() => (ulong)reader.BaseStream.Position;
        public void Seek(ulong position) => reader.BaseStream.Position = (long)position;
        public byte[] GetBuffer(long length) => reader.ReadBytes((int)length);
        public void Dispose() => reader.Dispose();
    }
}

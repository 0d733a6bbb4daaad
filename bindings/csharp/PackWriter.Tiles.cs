using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    public sealed unsafe partial class PackWriter
    {
        const int DefaultChunkTiles = 32;

        // The box of each tile layer's chunk at the origin, by the layer's number.
        readonly Dictionary<int, TileBox> chunkBoxes = new Dictionary<int, TileBox>();

        /// <summary>Returns its number. 0 tiles in a chunk asks for 32, or for 1 on an unsliced axis.</summary>
        public int AddTileLayer(
            string name, Double3 tileSize, int chunkX = 0, int chunkY = 0, int chunkZ = 0, byte[] metadata = null,
            LayerState state = LayerState.On)
        {
            var box = new TileBox(
                0, 0, 0, Side(chunkX, tileSize.X), Side(chunkY, tileSize.Y), Side(chunkZ, tileSize.Z));
            using (var scratch = Scratch.Begin())
            {
                ows_tile_layer_desc desc = TileGrid.Describe(scratch, name, tileSize, box.SizeX, box.SizeY, box.SizeZ);
                desc.metadata = metadata == null ? null : scratch.Bytes(metadata);
                desc.metadata_size = (ulong)(metadata?.Length ?? 0);
                desc.state = (uint)state;
                uint layer = 0;
                ows_error error;
                Ok(Ows.ows_pack_add_tile_layer(Raw, &desc, &layer, &error), &error);
                chunkBoxes[(int)layer] = box;
                return (int)layer;
            }
        }

        /// <summary>The positions that a chunk of a tile layer holds.</summary>
        public TileBox BoxOf(ChunkKey cell)
        {
            if (!chunkBoxes.TryGetValue(cell.Layer, out TileBox box))
                throw new ArgumentException($"The layer {cell.Layer} is not from AddTileLayer.", nameof(cell));
            return checked(new TileBox(
                cell.X * box.SizeX, cell.Y * box.SizeY, cell.Z * box.SizeZ, box.SizeX, box.SizeY, box.SizeZ));
        }

        /// <summary>
        /// Adds one chunk: first ids and flags, as TileGrid.Fill takes them for its box, and then the edits, in
        /// absolute tile coordinates. Any of the three may be empty.
        /// </summary>
        public void AddTiles(
            ChunkKey cell, ReadOnlySpan<int> ids, ReadOnlySpan<int> flags = default,
            ReadOnlySpan<TileEdit> edits = default, string[] assets = null)
        {
            TileBox box = BoxOf(cell);
            if (!ids.IsEmpty) Check.Room(ids.Length, box.Rows * box.SizeX, nameof(ids));
            if (!flags.IsEmpty) Check.Room(flags.Length, box.Rows * box.SizeX, nameof(flags));
            using (var scratch = Scratch.Begin())
                fixed (int* first = &MemoryMarshal.GetReference(ids), traits = &MemoryMarshal.GetReference(flags))
                fixed (TileEdit* later = &MemoryMarshal.GetReference(edits))
                {
                    var desc = new ows_pack_tiles_desc
                    {
                        struct_size = (uint)sizeof(ows_pack_tiles_desc),
                        cell = cell.Raw,
                        ids = ids.IsEmpty ? null : first,
                        flags = flags.IsEmpty ? null : traits,
                        edits = (ows_tile_edit*)later,
                        edit_count = (uint)edits.Length,
                    };
                    desc.assets = scratch.Texts(assets, out desc.asset_count);
                    ows_error error;
                    Ok(Ows.ows_pack_add_tiles(Raw, &desc, &error), &error);
                }
        }

        static int Side(int tiles, double tileSize) => tiles != 0 ? tiles : tileSize == 0 ? 1 : DefaultChunkTiles;
    }
}

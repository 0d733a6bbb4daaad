#pragma once

#include "content/whole_reader.hpp"
#include "world/driver.hpp"

namespace ows::world {

// Generates the cells of a box that nothing has yet, some at a time on the workers, and keeps them in the save.
class Filler {
public:
    // `most_chunk_bytes` is that of the layer's generator.
    Filler(const pack::Schema &schema, const content::Origins &origins, content::WholeReader &whole,
           save::Journal &journal, Edits &edits, io::Payloads &payloads, const residency::Budget &budget,
           exec::Executor &executor, OutOfMemoryLatch &latch, std::uint32_t most_chunk_bytes) noexcept
        : schema_(schema), origins_(origins), whole_(whole), journal_(journal), edits_(edits), payloads_(payloads),
          budget_(budget), executor_(executor), latch_(latch), most_chunk_bytes_(most_chunk_bytes) {}

    void run(Driver &driver, const Key &min, const Key &max, const save::OnProgress &on_progress);

private:
    class GenerateJob;

    void fill(const Driver::Blocking &blocking, const Key &brick_key, const Mask &cells);
    void keep(const Key &key, const content::LooseChunk &chunk);

    const pack::Schema &schema_;
    const content::Origins &origins_;
    content::WholeReader &whole_;
    save::Journal &journal_;
    Edits &edits_;
    io::Payloads &payloads_;
    const residency::Budget &budget_;
    exec::Executor &executor_;
    OutOfMemoryLatch &latch_;
    const std::uint32_t most_chunk_bytes_;
};

} // namespace ows::world

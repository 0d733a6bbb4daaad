#pragma once

#include "content/origins.hpp"
#include "exec/flow.hpp"
#include "pack/read/catalog.hpp"
#include "predict/sweep.hpp"

namespace ows::content {

// The flow of each device, so that a slow one holds up no other.
class Devices {
public:
    using Device = residency::Device;

    Devices(const pack::Catalog &catalog, const Origins &origins, const residency::Residency &residency,
            unsigned workers)
        : catalog_(catalog), origins_(origins), residency_(residency), workers_(workers),
          flows_(static_cast<std::size_t>(Device::sources)) {}

    // One more, for a layer's source.
    [[nodiscard]] Device add_source();
    [[nodiscard]] exec::Flow &operator[](Device device) noexcept { return flows_[static_cast<std::size_t>(device)]; }
    [[nodiscard]] const exec::Flow &operator[](Device device) const noexcept {
        return flows_[static_cast<std::size_t>(device)];
    }

    void note_update(double now_s) noexcept;
    // By device. Valid until the next call, like the timings.
    [[nodiscard]] std::span<residency::Allowance> allowances();
    // By layer. `lookahead_s` is the host's, if it has given one.
    [[nodiscard]] std::span<const predict::Timing> timings(std::optional<double> lookahead_s);
    // Of those that read: the packs, the save and the sources.
    [[nodiscard]] const exec::Flow &slowest() const noexcept;

    // Reads of a pack are merged up to this size, and across gaps of up to this size.
    [[nodiscard]] std::uint64_t merged_read_bytes(std::uint8_t pack) const noexcept {
        return catalog_.pack(pack).main_file()->may_merge() ? (*this)[Device::packs].merged_read_bytes() : 0;
    }
    [[nodiscard]] std::uint64_t merged_gap_bytes(std::uint8_t pack) const noexcept {
        return std::min((*this)[Device::packs].merged_gap_bytes(), catalog_.pack(pack).main_file()->most_gap_bytes());
    }

private:
    void limit_generators(residency::Allowance &allowance) const noexcept;

    const pack::Catalog &catalog_;
    const Origins &origins_;
    const residency::Residency &residency_;
    const unsigned workers_;
    std::vector<exec::Flow> flows_;
    std::vector<residency::Allowance> allowances_;
    std::vector<predict::Timing> timings_;
};

} // namespace ows::content

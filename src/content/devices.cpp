#include "content/devices.hpp"

namespace ows::content {

residency::Device Devices::add_source() {
    flows_.emplace_back();
    return static_cast<Device>(flows_.size() - 1);
}

void Devices::note_update(double now_s) noexcept {
    for (exec::Flow &flow : flows_) flow.note_update(now_s);
}

void Devices::limit_generators(residency::Allowance &allowance) const noexcept {
    std::uint64_t reserved_bytes = 1;
    for (std::uint32_t layer = 0; layer < catalog_.schema().layers.size(); ++layer) {
        if (origins_.maker_of(layer) != nullptr)
            reserved_bytes = std::max<std::uint64_t>(reserved_bytes, residency_.layer(layer).source_bytes);
    }
    const auto room_for = [this](std::uint64_t runs) {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(runs, 2048) * residency::request_transfer) -
               static_cast<std::int64_t>((*this)[Device::generators].in_flight_bytes());
    };
    // What they reserve is mostly given back, and must not push out chunks or keep reads waiting meanwhile.
    const std::int64_t most = room_for(std::max<std::uint64_t>(residency_.budget().capacity() / 4 / reserved_bytes, 1));
    const std::int64_t least = room_for(std::max(2 * workers_, 1U));
    for (std::int64_t *amount : {&allowance.underfoot, &allowance.required, &allowance.likely, &allowance.unlikely})
        *amount = std::min(std::max(*amount, least), most);
    allowance.optional_batches = residency::Allowance().optional_batches;
}

std::span<residency::Allowance> Devices::allowances() {
    allowances_.resize(flows_.size());
    for (std::size_t device = 0; device < flows_.size(); ++device) {
        allowances_[device] = flows_[device].allowance();
        // Each of these cells is a request of its own, so their order always counts.
        if (device >= static_cast<std::size_t>(Device::generators)) allowances_[device].whole_batch = 0;
    }
    limit_generators(allowances_[static_cast<std::size_t>(Device::generators)]);
    return allowances_;
}

std::span<const predict::Timing> Devices::timings(std::optional<double> lookahead_s) {
    timings_.resize(catalog_.schema().layers.size());
    for (std::uint32_t layer = 0; layer < timings_.size(); ++layer) {
        const exec::Flow *flow = &(*this)[Device::packs];
        const exec::Flow &of_gaps = (*this)[residency_.layer(layer).source_device];
        if (origins_.layer(layer).fills_gaps() && of_gaps.delay_s() >= flow->delay_s()) flow = &of_gaps;
        // Just long enough to ask in time: on a busy device, reads that a longer guess wastes cost more than it gains.
        const double uploads_s = residency_.layer(layer).upload_s + residency_.layer(asset_layer).upload_s;
        const double learnt_s = std::min(1.3 * (flow->delay_s() + uploads_s), 10.0);
        timings_[layer] = {flow->delay_s() + uploads_s, flow->latency_s() + uploads_s, lookahead_s.value_or(learnt_s),
                           flow->spare(), residency_.layer(layer).upload_s};
    }
    return timings_;
}

const exec::Flow &Devices::slowest() const noexcept {
    const exec::Flow *slowest = &(*this)[Device::packs];
    for (const exec::Flow &flow : flows_) {
        const bool reads = &flow != &(*this)[Device::generators] && &flow != &(*this)[Device::memory];
        if (reads && flow.latency_s() > slowest->latency_s()) slowest = &flow;
    }
    return *slowest;
}

} // namespace ows::content

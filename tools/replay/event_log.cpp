#include "replay/event_log.hpp"

#include "common/text.hpp"

namespace ows::tools {

EventLog::EventLog(std::string file, const Scene &scene) : file_(std::move(file)) {
    for (const Scene::Layer &layer : scene.layers) layers_.push_back(json_string(layer.name));
    for (const std::string &space : scene.spaces) spaces_.push_back(json_string(space));
}

void EventLog::on_frame(const ReplayFrame &frame) {
    for (const ows_event &event : frame.events) {
        const char *kind = nullptr;
        switch (event.kind) {
        case OWS_EVENT_LOAD: kind = "load"; break;
        case OWS_EVENT_EVICT: kind = "evict"; break;
        case OWS_EVENT_FAIL: kind = "fail"; break;
        default: continue;
        }
        const ows_key &key = event.key;
        if (key.layer == OWS_ASSET_LAYER) continue;
        file_.write(fmt::format(
            R"({{"frame":{},"event":"{}","layer":{},"space":{},"lod":{},"cell":[{},{},{}],"size":{}}})"
            "\n",
            frame.number, kind, layers_[key.layer], spaces_[key.space], key.lod, key.x, key.y, key.z, event.size));
    }
}

} // namespace ows::tools

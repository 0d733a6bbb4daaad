#include "replay/report/event_log.hpp"

#include "common/text.hpp"
#include "replay/report/event_names.hpp"

namespace ows::tools {

EventLog::EventLog(std::string file, const Scene &scene) : file_(std::move(file)), scene_(scene) {
    for (const Scene::Layer &layer : scene.layers) layers_.push_back(json_string(layer.name));
    for (const std::string &space : scene.spaces) spaces_.push_back(json_string(space));
}

std::string EventLog::key_fields(const ows_key &key) const {
    if (key.layer == OWS_ASSET_LAYER) return R"("asset":)" + json_string(asset_name(scene_, key));
    return fmt::format(R"("layer":{},"space":{},"lod":{},"cell":[{},{},{}])", layers_[key.layer], spaces_[key.space],
                       key.lod, key.x, key.y, key.z);
}

void EventLog::on_frame(const ReplayFrame &frame) {
    for (const ows_event &event : frame.events)
        if (const char *name = event_name(event))
            file_.write(fmt::format(R"({{"frame":{},"event":"{}",{},"size":{}}})"
                                    "\n",
                                    frame.number, name, key_fields(event.key), event.size));
}

} // namespace ows::tools

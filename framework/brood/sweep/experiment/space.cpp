#include "brood/sweep/experiment/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace brood::sweep {
namespace {

using Form = Space::Form;

constexpr double last_coordinate = 1 - 0x1p-40;

std::string join(const std::string& name, const std::string& key) {
  return name.empty() ? key : name + "." + key;
}

std::size_t cell_of(double coordinate, std::size_t cells) {
  return std::min(static_cast<std::size_t>(coordinate * static_cast<double>(cells)), cells - 1);
}

double middle_of(std::size_t cell, std::size_t cells) {
  return (static_cast<double>(cell) + 0.5) / static_cast<double>(cells);
}

double interpolate(double min, double max, bool log, double share) {
  return log ? std::exp(std::lerp(std::log(min), std::log(max), share))
             : std::lerp(min, max, share);
}

/// Short numbers make readable labels, and hide the last bit in which maths libraries differ.
double shorten(double value, const Range& range, int digits) {
  const double span = range.max - range.min;
  if (std::abs(value) < span * 1e-12 && !range.log) return 0;
  digits += static_cast<int>(std::clamp(std::log10(std::abs(value) / span), 0.0, 8.0));
  return std::clamp(std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr), range.min,
                    range.max);
}

Json range_value(const Space& space, double coordinate) {
  const auto [min, max, log] = space.range;
  if (space.steps > 0) {
    const auto step = static_cast<double>(cell_of(coordinate, space.steps));
    const double value = interpolate(min, max, log, step / static_cast<double>(space.steps - 1));
    return space.whole ? Json(std::llround(value)) : Json(shorten(value, space.range, 7));
  }
  if (!space.whole) return shorten(interpolate(min, max, log, coordinate), space.range, 4);
  return std::llround(std::clamp(interpolate(min - 0.5, max + 0.5, log, coordinate), min, max));
}

const Space& chosen(const Space& choice, const Point& point) {
  const std::size_t options = choice.parts.size();
  return choice.parts[options == 1 ? 0 : cell_of(point[choice.axis], options)];
}

struct Found {
  Space* space;
  std::string name;
  bool under_split = false;
  std::vector<std::pair<const Space*, double>> needs{};
};

void find_axes(const Found& at, std::vector<Found>& found) {
  Space& space = *at.space;
  const bool choosing = space.form == Form::choice && space.parts.size() > 1;
  if (choosing || space.form == Form::range) found.push_back(at);
  for (std::size_t i = 0; i < space.parts.size(); ++i) {
    Space& part = space.parts[i];
    if (part.form == Form::fixed) continue;
    Found inner{&part, join(at.name, space.form == Form::choice ? dump_json(part.title) : part.key),
                at.under_split || space.split, at.needs};
    if (choosing) inner.needs.emplace_back(&space, middle_of(i, space.parts.size()));
    find_axes(inner, found);
  }
}

void add_fixed(const Space& space, const std::string& name, Settings& settings) {
  for (const Space& part : space.parts) {
    const bool names_component = part.key == "name" && !name.empty();
    if (part.form == Form::fixed)
      settings.emplace_back(names_component ? name : join(name, part.key), part.title);
    if (part.form == Form::table) add_fixed(part, join(name, part.key), settings);
  }
}

}  // namespace

std::string settings_text(const Settings& settings) {
  std::string text;
  std::string owner;  // The last setting, if it names a component: "crossover."
  char separator = ':';
  for (const auto& [name, value] : settings) {
    const std::string shown = value == Json::array() ? "none" : to_text(value_of(value));
    if (!owner.empty() && name.starts_with(owner)) {
      text +=
          fmt::format("{}{}={}", std::exchange(separator, ','), name.substr(owner.size()), shown);
      continue;
    }
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, shown);
    owner = name + ".";
    separator = shown.find(':') == std::string::npos ? ':' : ',';
  }
  return text;
}

const Space* Space::find(std::string_view name) const {
  const auto found = std::ranges::find(parts, name, &Space::key);
  return found == parts.end() ? nullptr : &*found;
}

std::vector<Axis> Space::number_axes() {
  std::vector<Found> found;
  find_axes({this, ""}, found);
  // The axes that the methods of a split share come first, so that all get the same samples.
  std::ranges::stable_sort(found, {}, [](const Found& one) {
    return std::tuple(one.under_split, one.needs.size(), std::string_view(one.name));
  });
  std::vector<Axis> axes;
  for (const Found& entry : found) {
    Space& space = *entry.space;
    space.axis = axes.size();
    Axis& added = axes.emplace_back(Axis{entry.name, space.form == Form::range});
    for (const auto& [choice, coordinate] : entry.needs)
      added.needs.emplace_back(choice->axis, coordinate);
    if (added.ordered) added.extremes = {0, last_coordinate};
    for (std::size_t i = 0; i < space.parts.size(); ++i)
      added.extremes.push_back(middle_of(i, space.parts.size()));
  }
  return axes;
}

double Space::size() const {
  if (form == Form::range)
    return steps > 0 ? static_cast<double>(steps) : std::numeric_limits<double>::infinity();
  double count = form == Form::choice ? 0 : 1;
  for (const Space& part : parts)
    count = form == Form::choice ? count + part.size() : count * part.size();
  return count;
}

void Space::place_on_grid(std::size_t index, Point& point) const {
  if (form == Form::range) point[axis] = middle_of(index, steps);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Space& part = parts[form == Form::choice ? i : parts.size() - 1 - i];
    const auto count = static_cast<std::size_t>(part.size());
    if (form != Form::choice) {
      part.place_on_grid(index % count, point);
      index /= count;
    } else if (index >= count) {
      index -= count;
    } else {
      if (parts.size() > 1) point[axis] = middle_of(i, parts.size());
      return part.place_on_grid(index, point);
    }
  }
}

Json Space::at(const Point& point, Settings& varied, const std::string& name) const {
  if (form == Form::fixed) return value;
  if (form == Form::range) return varied.emplace_back(name, range_value(*this, point[axis])).second;
  if (form == Form::choice) {
    const Space& option = chosen(*this, point);
    varied.emplace_back(name, option.title);
    return option.at(point, varied, name);
  }
  Json table = Json::object();
  for (const Space& part : parts) table[part.key] = part.at(point, varied, join(name, part.key));
  if (form == Form::table) return table;
  return Json::array_t(table["layers"].get<std::size_t>(), table["width"]);
}

std::size_t Space::line_of(const Point& point, std::string_view name) const {
  if (form == Form::choice) return chosen(*this, point).line_of(point, name);
  const std::size_t dot = name.find('.');
  const Space* part = find(name.substr(0, dot));
  if (part == nullptr) return line;
  return part->line_of(point, dot == std::string_view::npos ? "" : name.substr(dot + 1));
}

Settings Space::fixed_settings() const {
  Settings settings;
  add_fixed(*this, "", settings);
  return settings;
}

void Space::describe(Json& ranges, const std::string& name) const {
  if (form == Form::range) {
    Json& known = ranges[name];
    if (!known.contains("min"))
      known = {{"min", range.min}, {"max", range.max}, {"log", range.log}};
    known["min"] = std::min(known["min"].get<double>(), range.min);
    known["max"] = std::max(known["max"].get<double>(), range.max);
  }
  for (const Space& part : parts) {
    if (form == Form::choice && !split && !ranges[name].contains("min")) {
      Json& values = ranges[name]["values"];
      if (std::count(values.begin(), values.end(), part.title) == 0) values.push_back(part.title);
    }
    part.describe(ranges, form == Form::choice ? name : join(name, part.key));
  }
}

}  // namespace brood::sweep

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/core/parameters.hpp"

namespace brood::sweep {

/// A coordinate in [0, 1) for each axis of a space. Samplers know nothing else of a configuration.
using Point = std::vector<double>;

/// Dotted names with their values, in the file's order.
using Settings = std::vector<std::pair<std::string, Json>>;

/// "population=64 crossover=weighted:domination=0.5".
std::string settings_text(const Settings& settings);

struct Axis {
  std::string name;  ///< Unique: it includes the options under which the axis exists.
  bool ordered = false;
  /// The coordinates of an axis that exists only under one option: {other axis, coordinate}.
  std::vector<std::pair<std::size_t, double>> needs{};
  std::vector<double> extremes{};  ///< Coordinates of each option, or of a range's two ends.
};

/// A setting with every value that an experiment gives it. It is a tree, so an operator's
/// parameters exist only where that operator is chosen.
struct Space {
  enum class Form {
    fixed,
    choice,  ///< One of its parts.
    range,
    table,  ///< All of its parts, by key.
    shape   ///< A table of `layers` and `width` that stands for a list of equal widths.
  };

  Form form = Form::fixed;
  std::string key{};
  std::size_t line = 0;
  Json value{};  ///< If fixed.
  Json title{};  ///< What a label calls this value, or this option of a choice.
  std::vector<Space> parts{};
  Range range{};
  bool whole = false;     ///< A range of whole numbers.
  std::size_t steps = 0;  ///< A range's values on a grid; 0 if it is continuous.
  bool split = false;     ///< A choice that split_by has cut down to one title.
  std::size_t axis = 0;   ///< Its coordinate in a Point.

  const Space* find(std::string_view name) const;
  /// Gives each choice and range its coordinate. The numbers do not depend on the order of lines.
  std::vector<Axis> number_axes();

  /// How many values there are; infinite if a range is continuous.
  double size() const;
  /// Sets the coordinates that give the value with this index, the last axis moving fastest.
  void place_on_grid(std::size_t index, Point& point) const;

  /// The value at a point. Adds the settings that vary to `varied`.
  Json at(const Point& point, Settings& varied, const std::string& name = "") const;
  /// The line of the setting with this dotted name, or of the nearest one that holds it.
  std::size_t line_of(const Point& point, std::string_view name) const;

  /// The settings that are the same at every point.
  Settings fixed_settings() const;
  /// Adds each axis to an object, as StudyInfo::ranges describes.
  void describe(Json& ranges, const std::string& name = "") const;
};

}  // namespace brood::sweep

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "brood/model/model.hpp"

namespace brood {

/// Whether the library was built with ONNX.
bool can_export_onnx();

/// The bytes of an ONNX model (opset 13) that takes the columns in use in raw units, as
/// docs/data.md describes: as floats, or with `doubles` as doubles, which a regression then also
/// gives. Throws Failure unless can_export_onnx().
std::string onnx_bytes(const Model& model, bool doubles = false);

/// Writes onnx_bytes() to a file that is none of `in_use`, and holds nothing but an ONNX model.
/// Returns a warning for people, or nothing.
std::string export_onnx(const Model& model, const std::filesystem::path& path, bool doubles,
                        const std::vector<std::filesystem::path>& in_use = {});

/// Whether the file holds an ONNX model.
bool is_onnx(const std::filesystem::path& path);

/// The columns whose values lie too close together for floats to tell them apart well.
std::vector<std::string> too_fine_for_floats(const Encoding& encoding);

}  // namespace brood

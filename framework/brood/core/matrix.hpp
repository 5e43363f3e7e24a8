#pragma once

#include <cstddef>

#include "brood/core/genes.hpp"

namespace brood {

/// Rows of floats, each of which starts on a cache line. They start as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) { resize(rows, columns); }

  /// Keeps its memory, and leaves the values unspecified.
  void resize(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = columns;
    values_.resize(rows * stride());
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  /// Floats from the start of one row to the start of the next.
  std::size_t stride() const { return round_up_to_line(columns_); }
  Genes operator[](std::size_t row) { return {values_.data() + row * stride(), columns_}; }
  ConstGenes operator[](std::size_t row) const {
    return {values_.data() + row * stride(), columns_};
  }
  Genes all() { return values_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Floats values_;
};

}  // namespace brood

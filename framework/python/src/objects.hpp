#pragma once

// Values on their way between C++ and Python. Unless it says otherwise, a call needs the GIL.

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/sdk/population.hpp"

namespace brood::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as in a path, make the round trip.
nb::str text_object(std::string_view text);
std::string text_of(nb::handle text);
inline nb::bytes bytes_object(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::object object_of(const Json& json);
/// Takes None, bool, int, float, str, list, tuple and dict. Throws InputError for anything else.
Json json_from(nb::handle object);

/// A reference that any thread may copy and drop, without the GIL.
using Held = std::shared_ptr<const nb::object>;
Held hold(nb::object object);

/// `name` of the package's module `module`.
nb::object from_package(const char* module, const char* name);

/// The memory of a NumPy array, which cannot be resized while this lives.
template <class T>
class Buffer {
 public:
  /// Throws unless the array is contiguous and holds items of T's size.
  explicit Buffer(nb::handle array) {
    constexpr int flags = PyBUF_C_CONTIGUOUS | (std::is_const_v<T> ? 0 : PyBUF_WRITABLE);
    if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw nb::python_error();
    if (view_.itemsize == sizeof(T)) return;
    PyBuffer_Release(&view_);
    throw Failure("the type of an array was changed");
  }
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  std::span<T> items() const { return {static_cast<T*>(view_.buf), view_.len / sizeof(T)}; }
  /// Throws Failure unless there are that many.
  std::span<T> items(std::size_t count) const {
    if (items().size() != count) throw Failure("the size of an array was changed");
    return items();
  }

 private:
  Py_buffer view_{};
};

/// An array that owns its memory, with unspecified values. T is float, double or std::int64_t.
template <class T>
nb::object empty_array(nb::handle shape);

template <class T, class Values>
nb::object array_of(const Values& values) {
  nb::object array = empty_array<T>(nb::int_(values.size()));
  std::ranges::copy(values, Buffer<T>(array).items().begin());
  return array;
}

/// An array of this shape, filled with rows[0] to rows[count - 1].
template <class T, class Rows>
nb::object array_of_rows(const Rows& rows, std::size_t count, nb::handle shape) {
  nb::object array = empty_array<T>(shape);
  const Buffer<T> buffer(array);
  auto next = buffer.items().begin();
  for (std::size_t i = 0; i < count; ++i) next = std::ranges::copy(rows[i], next).out;
  return array;
}

template <class T, class Rows>
nb::object matrix_of(const Rows& rows, std::size_t count, std::size_t width) {
  return array_of_rows<T>(rows, count, nb::make_tuple(count, width));
}

/// A Python exception on its way through the engine. Its message has the traceback, for a record.
/// If it gets back to Python, the exception itself is raised again.
class PythonError : public Failure {
 public:
  explicit PythonError(const nb::python_error& error);
  void raise() const;

 private:
  Held exception_;
};

// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which
// would abort the process in a destructor. With these two, such a thread sleeps instead.
class Acquired {
 public:
  Acquired();
  ~Acquired() { PyGILState_Release(state_); }
  Acquired(const Acquired&) = delete;
  Acquired& operator=(const Acquired&) = delete;

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

class Released {
 public:
  Released() = default;
  ~Released();
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

[[noreturn]] void sleep_forever();

/// Does the work with the GIL, from any thread, and turns what Python raises into a PythonError.
template <class Work>
auto with_python(const Work& work) {
  const Acquired gil;
  try {
    return work();
  } catch (const nb::python_error& error) {
    throw PythonError(error);
  } catch (const abi::__forced_unwind&) {
    sleep_forever();
  }
}

template <class Work>
auto without_python(const Work& work) {
  const Released gil;
  return work();
}

/// Makes the library's exceptions those of the package.
void translate_exceptions();

}  // namespace brood::python

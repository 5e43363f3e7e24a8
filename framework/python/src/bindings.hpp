#pragma once

// The parts of the module brood._core, which brood/_core.pyi describes.

#include <atomic>
#include <chrono>
#include <exception>

#include "objects.hpp"

namespace brood::python {

void bind_networks(nb::module_& module);
void bind_training(nb::module_& module);
void bind_search(nb::module_& module);
void bind_models(nb::module_& module);
void bind_studies(nb::module_& module);

/// Lets Python in now and then, from the thread that called long work and released the GIL. What
/// Python raises, Ctrl-C included, sets stop(), so that the work can save its state and return.
class Interruptions {
 public:
  const std::atomic<bool>& stop() const { return stop_; }

  template <class Work>
  void call(const Work& work) {
    if (error_) return;
    try {
      with_python([&] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        work();
      });
    } catch (const std::exception&) {
      error_ = std::current_exception();
      stop_ = true;
    }
  }

  /// The same, at most 20 times a second: taking the GIL may mean waiting for another thread.
  template <class Work>
  void poll(const Work& work) {
    if (std::chrono::steady_clock::now() < due_) return;
    call(work);
    due_ = std::chrono::steady_clock::now() + interval;
  }

  /// Once the work has returned.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static constexpr std::chrono::milliseconds interval{50};

  std::atomic<bool> stop_ = false;
  std::exception_ptr error_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + interval;
};

}  // namespace brood::python

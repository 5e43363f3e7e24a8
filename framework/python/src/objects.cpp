#include "objects.hpp"

#include <unistd.h>

#include <cmath>

namespace brood::python {
namespace {

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

/// Raises the Python exception that is nested in this one, if there is one.
bool raise_cause(const std::exception& error) {
  if (const auto* own = dynamic_cast<const PythonError*>(&error)) return own->raise(), true;
  if (const auto* raw = dynamic_cast<const nb::python_error*>(&error))
    return PyErr_SetObject(raw->type().ptr(), raw->value().ptr()), true;
  try {
    std::rethrow_if_nested(error);
  } catch (const std::exception& cause) {
    return raise_cause(cause);
  }
  return false;
}

void raise_as(const char* type, const std::exception& error) {
  if (raise_cause(error)) return;
  PyErr_SetObject(from_package("_errors", type).ptr(), text_object(error.what()).ptr());
}

}  // namespace

nb::str text_object(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  return nb::borrow<nb::str>(checked(PyUnicode_DecodeUTF8(text.data(), size, "surrogateescape")));
}

std::string text_of(nb::handle text) {
  const nb::object bytes =
      checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  return std::string(view_of(nb::borrow<nb::bytes>(bytes)));
}

nb::object object_of(const Json& json) {
  if (json.is_boolean()) return nb::bool_(json.get<bool>());
  if (json.is_number_unsigned()) return nb::int_(json.get<std::uint64_t>());
  if (json.is_number_integer()) return nb::int_(json.get<std::int64_t>());
  if (json.is_number() && std::isfinite(json.get<double>())) return nb::float_(json.get<double>());
  if (json.is_string()) return text_object(json.get_ref<const std::string&>());
  if (json.is_array()) {
    nb::list list;
    for (const Json& item : json) list.append(object_of(item));
    return list;
  }
  if (!json.is_object()) return nb::none();
  nb::dict dict;
  for (const auto& item : json.items()) dict[text_object(item.key())] = object_of(item.value());
  return dict;
}

Json json_from(nb::handle object) {
  if (object.is_none()) return nullptr;
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::str>(object)) return text_of(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::int_>(object)) {
    std::int64_t whole = 0;
    return nb::try_cast(object, whole) ? Json(whole) : Json(text_of(nb::str(object)));
  }
  if (nb::isinstance<nb::dict>(object)) {
    Json table = Json::object();
    for (const auto& [key, value] : nb::borrow<nb::dict>(object))
      table[text_of(nb::str(key))] = json_from(value);
    return table;
  }
  if (!nb::isinstance<nb::list>(object) && !nb::isinstance<nb::tuple>(object))
    throw InputError(text_of(nb::repr(object)).substr(0, 200) + " cannot be a setting's value");
  Json list = Json::array();
  for (const nb::handle item : object) list.push_back(json_from(item));
  return list;
}

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            if (Py_IsInitialized() == 0) return;
            const Acquired gil;
            delete held;
          }};
}

void sleep_forever() {
  while (true) pause();
}

Acquired::Acquired() {
  if (Py_IsInitialized() == 0 && gettid() != getpid()) sleep_forever();
  try {
    state_ = PyGILState_Ensure();
  } catch (const abi::__forced_unwind&) {
    sleep_forever();
  }
}

Released::~Released() {
  try {
    PyEval_RestoreThread(state_);
  } catch (const abi::__forced_unwind&) {
    sleep_forever();
  }
}

nb::object from_package(const char* module, const char* name) {
  return nb::module_::import_((std::string("brood.") + module).c_str()).attr(name);
}

template <class T>
nb::object empty_array(nb::handle shape) {
  // An import may let another thread in, so these are not guarded as statics usually are.
  static PyObject* empty = nullptr;
  static PyObject* type = nullptr;
  if (empty == nullptr) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    const char* name = std::is_integral_v<T> ? "int64" : sizeof(T) == 4 ? "float32" : "float64";
    type = numpy.attr("dtype")(name).release().ptr();
    empty = nb::object(numpy.attr("empty")).release().ptr();
  }
  return nb::handle(empty)(shape, nb::handle(type));
}
template nb::object empty_array<float>(nb::handle);
template nb::object empty_array<double>(nb::handle);
template nb::object empty_array<std::int64_t>(nb::handle);

PythonError::PythonError(const nb::python_error& error)
    : Failure(text_of(from_package("_errors", "describe")(error.value()))),
      exception_(hold(nb::borrow(error.value()))) {}

void PythonError::raise() const { PyErr_SetObject(exception_->type().ptr(), exception_->ptr()); }

void translate_exceptions() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      raise_as("InputError", error);
    } catch (const Failure& error) {
      raise_as("Failure", error);
    }
  });
}

}  // namespace brood::python

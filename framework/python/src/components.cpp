#include "components.hpp"

#include "brood/plugins/listing.hpp"

namespace brood::python {

void Settings::declare(const Json& declared, Parameters& parameters) {
  for (const Json& setting : declared.at("settings")) {
    const std::string name = setting.at("name"), type = setting.at("type"),
                      help = setting.at("help");
    const auto member = [&]<class T>(std::type_identity<T>) -> T& {
      return std::get<T>(values_.emplace_back(setting.at("default").get<T>()));
    };
    const auto text = [&]() -> std::string& { return member(std::type_identity<std::string>()); };
    const Range range{setting.at("min"), setting.at("max"), setting.at("log")};
    if (type == "real") parameters_.add(name, member(std::type_identity<double>()), range, help);
    if (type == "integer") parameters_.add(name, member(std::type_identity<int>()), range, help);
    if (type == "numbers")
      parameters_.add(name, member(std::type_identity<std::vector<double>>()), range, help);
    if (type == "flag") parameters_.add(name, member(std::type_identity<bool>()), help);
    if (type == "text") parameters_.add(name, text(), help);
    if (type == "file") parameters_.add_file(name, text(), help);
    if (type == "choice") parameters_.add_choice(name, text(), setting.at("choices"), help);
  }
  parameters = parameters_;
}

Held Settings::bind(const Definition& definition) const {
  const Json values = json_of(parameters_.current(""));
  try {
    return with_python([&] { return hold(definition.component->attr("bind")(object_of(values))); });
  } catch (const PythonError& error) {
    const std::string kind = definition.declared.at("kind"), name = definition.declared.at("name");
    std::throw_with_nested(InputError(kind + " " + name + ": " + error.what()));
  }
}

void add_components(Registry& registry, nb::handle components) {
  for (const nb::handle component : components) {
    const auto definition = std::make_shared<const Definition>(
        Definition{hold(nb::borrow(component)), json_from(component.attr("declaration")())});
    const Kind kind = kind_named(definition->declared.at("kind"));
    const std::array methods{"select", "cross", "mutate", "survive"};
    registry.add(
        {.kind = kind,
         .name = definition->declared.at("name"),
         .summary = definition->declared.at("summary"),
         .create =
             [kind, definition] {
               return kind == Kind::problem ? make_problem(definition)
                                            : make_operator(kind, definition);
             },
         .method = kind == Kind::problem ? batch_method : methods.at(static_cast<int>(kind))});
  }
}

}  // namespace brood::python

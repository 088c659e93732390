// The formula that the keys of a contract stand for.
#pragma once

#include "tb/formula/formula.hpp"

namespace bitexact {

[[nodiscard]] std::shared_ptr<const Formula> formula_of_keys(const Contract& contract);

}  // namespace bitexact

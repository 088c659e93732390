// The plausible faults of each operator. Those of the operators in NAME.cpp are in NAME_faults.cpp.
#pragma once

#include "tb/formula/operator.hpp"

namespace bitexact {

void add_addition_faults(FaultList& list, NodeId id);
void add_product_faults(FaultList& list, NodeId id);

void add_comparison_faults(FaultList& list, NodeId id);
void add_select_faults(FaultList& list, NodeId id);

void add_input_faults(FaultList& list, NodeId id);

void add_extremum_faults(FaultList& list, NodeId id);
void add_clamp_faults(FaultList& list, NodeId id);
void add_wrap_faults(FaultList& list, NodeId id);

void add_sum_faults(FaultList& list, NodeId id);
void add_accumulation_faults(FaultList& list, NodeId id);
void add_extreme_term_faults(FaultList& list, NodeId id);

void add_quotient_faults(FaultList& list, NodeId id);

}  // namespace bitexact

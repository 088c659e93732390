bitexact_part(formula USES bitexact::logic)
file(GLOB operators CONFIGURE_DEPENDS operators/*.cpp)
target_sources(bitexact_formula PRIVATE ${operators})

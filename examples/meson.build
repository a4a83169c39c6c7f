math_dep = meson.get_compiler('c').find_library('m', required: false)

example_support = static_library(
  'example_support',
  files('support.c', 'water_box.c', 'xyz.c', 'xyz_fields.c'),
  c_args: '-D_POSIX_C_SOURCE=200809L',
  dependencies: [radialis_dep, math_dep],
)

demo = executable(
  'demo',
  files('demo.c', 'demo_check.c', 'demo_check_pairs.c'),
  link_with: example_support,
  dependencies: [radialis_dep, math_dep],
)

test('demo', demo, suite: 'examples', timeout: 120)

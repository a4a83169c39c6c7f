doctest_dep = dependency('doctest', version: '>=2.4.8', required: false, include_type: 'system')
have_doctest = get_option('tests').require(
  doctest_dep.found() or cpp.has_header('doctest/doctest.h'),
  error_message: 'the tests need doctest',
).allowed()
if not have_doctest
  subdir_done()
endif

test_suites = ['context', 'buffer', 'covariance', 'expand', 'aggregate', 'neighbors', 'promises']
test_dependencies = [radialis_dep, doctest_dep, dependency('threads')]
test_sources = files(
  'aggregate/arguments.cpp',
  'aggregate/call.cpp',
  'aggregate/graphs.cpp',
  'aggregate/known_answers.cpp',
  'aggregate/real_graphs.cpp',
  'aggregate/shapes.cpp',
  'core/buffer.cpp',
  'core/context.cpp',
  'core/limits.cpp',
  'core/overlap.cpp',
  'core/promises.cpp',
  'covariance/arguments.cpp',
  'covariance/call.cpp',
  'covariance/distances.cpp',
  'covariance/hard_points.cpp',
  'covariance/known_answers.cpp',
  'covariance/problems.cpp',
  'covariance/shapes.cpp',
  'expand/arguments.cpp',
  'expand/call.cpp',
  'expand/values.cpp',
  'huge.cpp',
  'main.cpp',
  'neighbors/arguments.cpp',
  'neighbors/backward.cpp',
  'neighbors/bad_input.cpp',
  'neighbors/cells.cpp',
  'neighbors/consumers.cpp',
  'neighbors/gradients.cpp',
  'neighbors/handles.cpp',
  'neighbors/known_answers.cpp',
  'neighbors/list.cpp',
  'neighbors/problem.cpp',
  'neighbors/real_structures.cpp',
  'neighbors/reference.cpp',
  'neighbors/reserved.cpp',
  'neighbors/results.cpp',
  'neighbors/sizes.cpp',
  'neighbors/step.cpp',
  'neighbors/structures.cpp',
  'support/array.cpp',
  'support/assorted_calls.cpp',
  'support/call.cpp',
  'support/compare.cpp',
  'support/handles.cpp',
  'support/harness.cpp',
  'support/layout.cpp',
  'support/random.cpp',
  'support/status.cpp',
  'support/tensor.cpp',
)
if have_cuda
  test_suites += 'cuda'
  test_dependencies += [cudart_dep, dependency('dl')]
  test_sources += files(
    'cuda/capture.cpp',
    'cuda/host.cpp',
    'cuda/lifetime.cpp',
    'cuda/neighbors.cpp',
    'cuda/ordering.cpp',
    'cuda/stream.cpp',
  )
endif

test_program = executable(
  'radialis-tests',
  test_sources,
  cpp_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  dependencies: test_dependencies,
  link_with: example_support,
  # Enough for the reference loops, and much quicker to compile.
  override_options: ['optimization=1'],
)

# One at a time, since each suite uses every core, and the last most of the memory.
foreach suite : test_suites + 'huge'
  test(suite, test_program, args: '--test-suite=' + suite, is_parallel: false, timeout: 600)
endforeach

# The suites above take the widest instruction set that the processor has.
narrower_levels = host_machine.cpu_family() == 'x86_64' ? ['baseline', 'avx2'] : []
foreach level : narrower_levels
  test(
    'cpu-' + level,
    test_program,
    args: ['--test-suite=covariance,expand,aggregate,neighbors,promises', '--test-case=*[cpu]'],
    env: {'RADIALIS_CPU_LEVEL': level},
    is_parallel: false,
    timeout: 600,
  )
endforeach

test(
  'binary',
  find_program('check_binary.sh'),
  args: [radialis_lib, files('../include/radialis.h')],
)

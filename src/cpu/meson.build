openmp = dependency('openmp', language: 'cpp')

# The sources in simd/ are compiled once for each level, narrowest first.
simd_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma']
  simd_levels += {
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512dq', '-mavx512vl'],
  }
endif

cpu_libraries = [
  static_library(
    'cpu',
    files(
      'backend.cpp',
      'copy.cpp',
      'graph.cpp',
      'levels.cpp',
      'memory.cpp',
      'neighbors/gradients.cpp',
      'neighbors/least_edges.cpp',
      'neighbors/search.cpp',
      'neighbors/sort.cpp',
      'neighbors/systems.cpp',
      'team.cpp',
    ),
    include_directories: private_includes,
    implicit_include_directories: false,
    dependencies: openmp,
    gnu_symbol_visibility: 'hidden',
  ),
]
foreach level, flags : simd_levels
  level_library = static_library(
    'cpu_' + level,
    files(
      'simd/aggregate.cpp',
      'simd/covariance.cpp',
      'simd/edge_gradients.cpp',
      'simd/expand.cpp',
      'simd/pairs.cpp',
      'simd/place_points.cpp',
    ),
    include_directories: private_includes,
    implicit_include_directories: false,
    cpp_args: flags + ['-DRADIALIS_LEVEL=' + level, '-ffp-contract=fast'],
    gnu_symbol_visibility: 'hidden',
  )
  cpu_libraries += level_library
  test('symbols-' + level, find_program('check_symbols.sh'), args: [level_library, level])
endforeach

backends += declare_dependency(link_whole: cpu_libraries, dependencies: openmp)

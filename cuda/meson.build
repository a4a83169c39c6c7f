cudart_dep = dependency('cuda', version: '>=12.0', modules: ['cudart_static'], static: true, include_type: 'system')

architecture_flags = []
foreach architecture : get_option('architectures')
  number = architecture.split('-')[0]
  if number.to_int() < 80
    error('architectures has ' + architecture + ', but the kernels need 80 or above')
  endif
  code = architecture.endswith('-virtual') ? 'compute_' : 'sm_'
  architecture_flags += '-gencode=arch=compute_@0@,code=@1@@0@'.format(number, code)
endforeach

cuda_backend = static_library(
  'radialis_cuda',
  'aggregate/aggregate.cu',
  'aggregate/plan.cu',
  'backend.cpp',
  'buffer/copy.cu',
  'buffer/fill.cu',
  'covariance/covariance.cpp',
  'covariance/direct.cu',
  'covariance/few_dimensions.cu',
  'covariance/product/product.cu',
  'expand/expand.cu',
  'neighbors/backward.cu',
  'neighbors/binning.cu',
  'neighbors/edges.cu',
  'neighbors/rows.cu',
  'neighbors/search.cpp',
  'runtime/capture.cpp',
  'runtime/device.cpp',
  'runtime/driver.cpp',
  'runtime/sort.cu',
  'runtime/status.cpp',
  include_directories: [private_includes, include_directories('.')],
  dependencies: cudart_dep,
  cuda_args: [architecture_flags, '--expt-relaxed-constexpr'],
  pic: true,
)

backends += declare_dependency(
  link_whole: cuda_backend,
  dependencies: [cudart_dep, dependency('dl'), dependency('threads')],
  compile_args: '-DRADIALIS_WITH_CUDA',
)

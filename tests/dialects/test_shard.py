from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid

GRIDS = "shard.grid @g(shape = 2x3)\nshard.grid @open(shape = ?x4)\n"
OPS = """
%r = shard.sharding @g split_axes = [[0], [], [1]] : !shard.sharding
%r = shard.sharding @g split_axes = [[]] : !shard.sharding
%r = shard.sharding @g split_axes = [[0, 1]] halo_sizes = [1, %n] : !shard.sharding
%r = shard.sharding @g split_axes = [[0], [1]] sharded_dims_offsets = [0, 2, 5, 0, 1, %n, 4] : !shard.sharding
%r = shard.shard %t to %s annotate_for_users : tensor<4xf32>
%r = shard.get_sharding %t : tensor<4xf32> -> !shard.sharding
%r:2 = shard.shard_shape dims = [8, %n] sharding = %s device = [%d] : index, index
%r:2 = shard.grid_shape @g : index, index
%r = shard.process_multi_index on @g axes = [1] : index
%r = shard.process_linear_index on @g : index
%r:2 = shard.neighbors_linear_indices on @g[%i, %j] split_axes = [1] : index, index
%r = shard.all_gather %t on @g grid_axes = [0, 1] gather_axis = 1 : tensor<3x4xf32> -> tensor<3x24xf32>
%r = shard.all_gather %t on @open grid_axes = [0] gather_axis = 0 : tensor<3xf32> -> tensor<?xf32>
%r = shard.all_reduce %t on @g grid_axes = [1] reduction = max : tensor<3xf32> -> tensor<3xf64>
%r = shard.all_slice %t on @g grid_axes = [1] slice_axis = 0 : tensor<6x2xf32> -> tensor<2x2xf32>
%r = shard.all_to_all %t on @g grid_axes = [0] split_axis = 0 concat_axis = 1 : tensor<4x3xi8> -> tensor<2x6xi8>
%r = shard.broadcast %t on @g grid_axes = [0, 1] root = [1, %n] : (tensor<2xi8>, index) -> tensor<2xi8>
%r = shard.gather %t on @g grid_axes = [1] gather_axis = 0 root = [2] : (tensor<2xi8>) -> tensor<6xi8>
%r = shard.recv %t on @g grid_axes = [0] source = [1] : (tensor<2xi8>) -> tensor<2xi8>
%r = shard.recv %t on @g grid_axes = [0] : (tensor<2xi8>) -> tensor<2xi8>
%r = shard.reduce %t on @g grid_axes = [0] root = [0] : (tensor<2xi8>) -> tensor<2xi16>
%r = shard.reduce_scatter %t on @g grid_axes = [0] scatter_axis = 0 : tensor<4xf32> -> tensor<2xf64>
%r = shard.scatter %t on @g grid_axes = [0] scatter_axis = 0 root = [1] : (tensor<4xi8>) -> tensor<2xi8>
%r = shard.send %t on @g grid_axes = [0] destination = [1] : (tensor<2xi8>) -> tensor<2xi8>
%r = shard.shift %t on @g grid_axes = [1] shift_axis = 1 offset = -2 rotate : tensor<2xi8> -> tensor<2xi8>
%r = shard.update_halo %t on @g split_axes = [[0]] halo_sizes = [2, %n] : memref<8xi8>
"""


def test_valid_ops():
    check_valid(GRIDS + in_functions(OPS))


@each_line("""
%r = shard.process_linear_index on @h : index // error: no 'shard.grid' named '@h'
%r = shard.grid_shape @g : index // error: 2 results
%r = shard.sharding @g split_axes = [[0], [0]] : !shard.sharding // error: each grid axis once
%r = shard.sharding @g split_axes = [[0]] halo_sizes = [1] : !shard.sharding // error: 2 halo sizes
%r = shard.sharding @g split_axes = [[0]] sharded_dims_offsets = [0, 2] : !shard.sharding // error: 3 offsets
%r = shard.sharding @g split_axes = [[0]] sharded_dims_offsets = [0, 2, 1] : !shard.sharding // error: never fall
%r = shard.all_reduce %t on @g grid_axes = [2] : tensor<3xf32> -> tensor<3xf32> // error: from 0 to 1
%r = shard.all_gather %t on @g grid_axes = [1] gather_axis = 0 : tensor<3xf32> -> tensor<6xf32> // error: to be 9
%r = shard.all_slice %t on @g grid_axes = [1] slice_axis = 0 : tensor<4xf32> -> tensor<?xf32> // error: the 3 devices
%r = shard.broadcast %t on @g grid_axes = [0] root = [2] : (tensor<2xi8>) -> tensor<2xi8> // error: below 2
%r = shard.shift %t on @g grid_axes = [1] shift_axis = 0 offset = 1 : tensor<2xi8> -> tensor<2xi8> // error: axes [1]
""")
def test_errors(op):
    check_error(GRIDS + in_function(op))

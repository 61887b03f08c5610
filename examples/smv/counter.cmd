# A script for NuSMV's shell: planproof-nusmv -source examples/smv/counter.cmd
read_model -i examples/smv/counter.smv
go
print_reachable_states
check_ctlspec -p "AG EF x = 0"
compute -p "MIN [x = 0, x = 3]"
pick_state
simulate -k 2
show_traces
quit

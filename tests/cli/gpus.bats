# Which rank gets which GPU, and nodes that have too few.

load cli

SLOT='.gpu.pci[5:7]'

@test "each task sees one GPU, as device 0" {
    ranks "GPUS=3 CUDA_VISIBLE_DEVICES="{2,0,1} -- --tests stream
    expect_clean
    expect_ranks "$SLOT" '"38", "18", "28"'
}

@test "overlapping subsets still give each rank its own" {
    ranks "GPUS=3 CUDA_VISIBLE_DEVICES="{0\,2,0} -- --tests stream
    expect_clean
    expect_ranks "$SLOT" '"38", "18"'
    expect_text "hid 1 more GPU"
}

@test "CUDA_VISIBLE_DEVICES may be reordered or hold UUIDs, and no other GPU gets a context" {
    ranks "" "" -- --plan
    local uuids
    uuids=$(jq -rs 'map(.gpu // empty) | sort_by(.pci) | reverse | map(.uuid) | join(",")' out.jsonl)
    # The simulator ends a worker that makes a context on a second GPU.
    ranks "CUDA_VISIBLE_DEVICES=1,0 FAULT=narrow-link" "CUDA_VISIBLE_DEVICES=$uuids" -- --tests hostlink
    expect_only fail 0 "0000:18:00.0: PCIe link is x8"
    expect_ranks .gpu.uuid "\"${uuids#*,}\", \"${uuids%,*}\""
}

@test "a node with no GPU fails by name, and the others are tested" {
    ranks "HOST=a GPUS=1" "HOST=b GPUS=0" -- --tests stream
    expect_only fail 1 "FAIL b: finding a GPU failed"
    expect_text "1 of 2 GPUs tested"
}

@test "a node with fewer GPUs than the others fails, and its other GPU is tested" {
    ranks "HOST="{a,a}" GPUS=2" "HOST="{b,b}" GPUS=1" -- --tests stream
    expect_only fail 3 "1 found, but 2 are in like nodes"
    expect_text "3 of 4 GPUs tested"
}

@test "nodes of another model may have fewer GPUs" {
    ranks "HOST="{a,a}" GPUS=2" "HOST=b GPUS=1 MODEL=A100" -- --tests stream
    expect_clean
}

@test "one node with fewer GPUs than --expect-gpus fails" {
    ranks GPUS={1,1} -- --tests stream --expect-gpus 2
    expect_only fail 1 "1 found, but 2 are expected"
    sim --tests stream --expect-gpus 2
    expect_only fail null "missing GPU"
}

@test "one node with fewer GPUs than Slurm gave it fails" {
    ranks GPUS={1,1}" SLURM_GPUS_ON_NODE=2" -- --tests stream
    expect_only fail 1 "1 found, but 2 were given by Slurm"
}

@test "more ranks than GPUs are refused with both counts" {
    ranks GPUS={2,2,2} -- --tests stream
    expect_refusal "3 ranks and 2 GPUs"
}

@test "shared GPUs are labelled and checked, but not judged for speed" {
    ranks GPUS={1,1}" FAULT=slow-memory=0.5" -- --tests stream --share-gpus
    expect_clean
    expect_text "shared by 2 ranks"
    ranks "GPUS=1 FAULT="{,corrupt} -- --tests stream --share-gpus
    expect_only fail 1 "wrong data"
}

@test "with fewer ranks than GPUs, the report names those that went untested" {
    ranks "HOST="{a,a,b}" GPUS=2" -- --tests stream
    expect_only warn null "WARN b: 1 GPU went untested: 0000:28:00.0"
    expect_text "3 of 4 GPUs tested on 2 nodes"
}

@test "separate jobs of one rank are refused with the remedy, and one task alone is fine" {
    sim SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 --tests stream
    expect_refusal "--mpi=pmix"
    sim SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_PROCID=0 --tests stream
    expect_clean
}

@test "nodes come from MPI, not from short host names or SLURM_LOCALID" {
    ranks "HOST=n."{a,b,a,b}" GPUS=2 SLURM_LOCALID=0" -- --tests stream
    expect_clean
    expect_ranks ".host + \" \" + $SLOT" '"n.a 18", "n.b 18", "n.a 28", "n.b 28"'
}

@test "a GPU that another job holds is left alone" {
    sim GPUPERF_SIM_FAULT=busy
    expect_only incomplete 0 "busy"
    expect_json out.jsonl 'all(.metrics == null or .type == "run")'
    ranks "" FAULT=exclusive -- --tests stream
    expect_only incomplete 1 "wait for the other job"
}

@test "each MIG instance gets a rank, and is held only to its like" {
    ranks "HOST=a GPUS=1 MIG="{2,2} "HOST=b GPUS=1" -- --tests stream,hostlink,gemm
    expect_clean
    expect_text "MIG instance of 66 SMs"
    expect_ranks '.gpu.uuid[:3]' '"MIG", "MIG", "GPU"'
    expect_text "3 of 3 GPUs tested"
    ranks "GPUS=1 MIG=3 FAULT="{,,slow-memory=0.9} -- --tests stream
    expect_only fail 2 "median of like GPUs"
}

@test "MIG instances may be named, and are left out of link tests" {
    ranks "GPUS=1 MIG="{2,2} -- --tests stream,peer,nccl
    expect_clean
    expect_text "2 did not apply"
    local uuid
    uuid=$(jq -r 'select(.gpu and .rank == 1).gpu.uuid' out.jsonl)
    sim GPUPERF_SIM_GPUS=1 GPUPERF_SIM_MIG=2 CUDA_VISIBLE_DEVICES="$uuid" --tests stream
    expect_clean
    expect_ranks .gpu.uuid "\"$uuid\""
}

@test "a rank without a driver or memory fails while the others finish" {
    local fault
    for fault in no-driver no-memory crash-at-start; do
        ranks "" "FAULT=$fault" "" -- --tests stream,matadd
        expect_failed 1
        expect_json out.jsonl 'map(select(.type == "result" and .status == "ok")) | length == 4'
    done
}

@test "a fault of the set-up is incomplete, not a failure" {
    local fault
    for fault in old-driver no-kernel-image no-pinning; do
        sim GPUPERF_SIM_FAULT=$fault --tests stream,hostlink
        expect_only incomplete 0 "could not run"
    done
}

@test "a start that the node's software prevents is incomplete, and names the cause" {
    local code words
    while read -r code words; do
        sim "GPUPERF_SIM_FAULT=start-error=$code" --tests stream
        expect_only incomplete 0 "$words"
    done <<'END'
2 ulimit -v
34 LD_LIBRARY_PATH
102 could not run
304 could not run
802 fabric manager
803 does not match
805 could not run
808 the other job
919 fabric manager
END
    for code in 3 214 999; do
        sim "GPUPERF_SIM_FAULT=start-error=$code" --tests stream
        expect_status 1
    done
}

@test "a link's path counts more NVLinks than older headers know" {
    ranks "GPUS=2 FAULT=nvlinks="{36,36} -- --tests peer
    expect_clean
    expect_json out.jsonl 'map(select(.type == "link").path) | unique == ["NVLink x36"]'
}

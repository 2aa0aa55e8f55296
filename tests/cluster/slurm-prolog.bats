#!/usr/bin/env bats
# jobscripts/prolog, as the Prolog of a real Slurm.
# shellcheck disable=SC2154 # testbed.bash sets id.

load testbed

setup() { start_testbed slurm; }
teardown() { stop_testbed; }

# install_prolog VARIABLE=VALUE...
install_prolog() {
    printf '%q\n' GPUPERF=/run/testbed/bin/gpuperf-mpi "GPUPERF_LOGS=$PWD/logs" \
        "BATS_TEST_TMPDIR=$BATS_TEST_TMPDIR" "ASAN_OPTIONS=${ASAN_OPTIONS-}" "$@" >settings
    on_head cp settings /etc/default/gpuperf-prolog
    ln -sf "$JOBSCRIPTS/prolog" prolog
}

# run_job SBATCH-OPTION...: on n1, which must let it run and stay in service.
run_job() {
    submit -w n1 "$@" --wrap "touch ran-\$SLURM_JOB_ID"
    finish_job
    [[ -e ran-$id && ! $(on_head sinfo -h -t drain -o %N) ]]
}

is_drained() {
    [[ $(on_head sinfo -h -t drain -o %N) == "$1" ]]
}

@test "sound GPUs, and jobs without any, run and leave no files" {
    install_prolog GPUPERF_DRAIN=yes
    run_job --gpus=2 -n 2
    [[ -d logs && ! $(ls logs) ]]
    on_node n1 GPUPERF_SIM_FAULT=corrupt
    run_job
}

@test "it tests only the job's own GPU and core, and a failure drains nothing by default" {
    (($(nproc) > 1)) || skip "needs two CPUs"
    submit -w n1 --gpus=1 --wrap "touch held; sleep 600"
    await test -e held
    install_prolog
    on_node n1 GPUPERF_SIM_FAULT=corrupt
    run_job --gpus=1
    [[ $(<"logs/prolog-$id-n1.nodes") == n1 ]]
    expect_json "logs/prolog-$id-n1.jsonl" '.[0].profile == "quick" and (map(select(.type == "rank"))
        | map(.gpu.pci) == ["0000:28:00.0"] and (.[0].binding.cpus | test("^[1-9][0-9]*$")))'
}

@test "with draining on, a hardware failure drains the node and keeps the job off it" {
    install_prolog GPUPERF_DRAIN=yes
    on_node n1 GPUPERF_SIM_FAULT=corrupt
    submit -w n1 --gpus=2 -n 2 --wrap "touch ran"
    await is_drained n1
    [[ ! -e ran ]]
}

@test "with draining on, a busy GPU, a missing program or the deadline drains nothing" {
    install_prolog GPUPERF_DRAIN=yes
    on_node n1 GPUPERF_SIM_FAULT=busy
    run_job --gpus=1
    grep -q busy "logs/prolog-$id-n1.log"

    install_prolog GPUPERF_DRAIN=yes GPUPERF=/nowhere
    run_job --gpus=2 -n 2

    install_prolog GPUPERF_DRAIN=yes GPUPERF_DEADLINE=2 GPUPERF_TIMEOUT=600
    on_node n1 GPUPERF_SIM_FAULT=hang
    run_job --gpus=1
}

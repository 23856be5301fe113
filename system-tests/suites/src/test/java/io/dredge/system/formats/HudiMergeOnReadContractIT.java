package io.dredge.system.formats;

class HudiMergeOnReadContractIT extends HudiContractIT {
    @Override
    protected String type() {
        return "mor";
    }
}

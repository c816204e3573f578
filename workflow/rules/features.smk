if HAS_IMAGES:

    rule index_images:
        """Find the CT slices by their headers."""
        output:
            slices=f"{WORK}/slices.csv",
            exclusions=f"{WORK}/images.exclusions.csv",
        params:
            stage=stage("index_images"),
            folder=text(SETTINGS.images),
            when_contents=CONTENTS["images"],
        threads: ALL_CORES
        log:
            f"{LOGS}/index_images.log",
        conda:
            ENVIRONMENT
        script:
            STAGE

    rule features:
        """Measure each annotation on its largest slice."""
        input:
            annotations=f"{DATA}/annotations.csv",
            contours=rules.group_nodules.output.contours,
            slices=SLICES,
        output:
            exclusions=f"{WORK}/features.exclusions.csv",
            checksum=f"{WORK}/features.json",
            matches=f"{DATA}/slices.csv",
            **FEATURES,
        params:
            stage=stage("measure_features"),
            when_contents=CONTENTS["images"],
        threads: ALL_CORES
        log:
            f"{LOGS}/features.log",
        conda:
            ENVIRONMENT
        script:
            STAGE

else:

    rule features:
        """Take each annotation's features from the bundle."""
        input:
            annotations=f"{DATA}/annotations.csv",
            contours=rules.group_nodules.output.contours,
        output:
            exclusions=f"{WORK}/features.exclusions.csv",
            checksum=f"{WORK}/features.json",
            **FEATURES,
        params:
            stage=stage("look_up_features"),
            when_contents=BUNDLE,
        threads: 1
        log:
            f"{LOGS}/features.log",
        conda:
            ENVIRONMENT
        script:
            STAGE

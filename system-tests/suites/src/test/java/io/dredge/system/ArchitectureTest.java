package io.dredge.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.dredge.core.job.TableAlteration;
import io.dredge.core.table.Format;
import io.dredge.storage.Storage;
import java.sql.Statement;
import org.springframework.context.annotation.Configuration;

@AnalyzeClasses(packages = "io.dredge", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    private static final String[] ADAPTERS = {"io.dredge.iceberg..", "io.dredge.delta..", "io.dredge.hudi.."};
    private static final String[] FORMATS = {"org.apache.iceberg..", "io.delta..", "org.apache.hudi.."};

    @ArchTest
    static final ArchRule CORE_STANDS_ALONE = classes()
            .that()
            .resideInAPackage("io.dredge.core..")
            .should()
            .onlyDependOnClassesThat()
            .resideInAnyPackage(
                    "io.dredge.core..",
                    "java..",
                    "javax.crypto..",
                    "org.jspecify..",
                    "com.google.i18n.phonenumbers..",
                    "");

    @ArchTest
    static final ArchRule CORE_DOES_NO_IO = noClasses()
            .that()
            .resideInAPackage("io.dredge.core..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("java.net.http..", "java.nio.channels..", "java.sql..")
            .orShould()
            .dependOnClassesThat()
            .haveFullyQualifiedName("java.nio.file.Files");

    @ArchTest
    static final ArchRule THE_ENGINE_KNOWS_NO_TABLE = noClasses()
            .that()
            .resideInAPackage("io.dredge.rewrite..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(FORMATS)
            .orShould()
            .dependOnClassesThat()
            .resideInAPackage("io.dredge.core.table..");

    @ArchTest
    static final ArchRule SERVICES_DO_NOT_DEPEND_ON_EACH_OTHER =
            slices().matching("io.dredge.(api|worker|coordinator)..").should().notDependOnEachOther();

    @ArchTest
    static final ArchRule MODULES_HAVE_NO_CYCLES =
            slices().matching("io.dredge.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule PACKAGES_HAVE_NO_CYCLES =
            slices().matching("io.dredge.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule JOBS_NEVER_ASK_FOR_THE_FORMAT = noClasses()
            .that()
            .resideInAPackage("io.dredge.worker..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(FORMATS)
            .orShould()
            .dependOnClassesThat()
            .resideInAnyPackage(ADAPTERS)
            .orShould()
            .dependOnClassesThat()
            .belongToAnyOf(Format.class);

    /** It reads tables and makes dry runs. Whatever writes is a job, which {@code TableChanges} can wait for. */
    @ArchTest
    static final ArchRule THE_API_CHANGES_NO_TABLE = noClasses()
            .that()
            .resideInAPackage("io.dredge.api..")
            .should()
            .accessTargetWhere(
                    DescribedPredicate.describe("it writes to a table or to storage", ArchitectureTest::writes));

    /** A configuration may hand the database to a library, as to ShedLock. */
    @ArchTest
    static final ArchRule ONLY_THE_STORE_RUNS_SQL = noClasses()
            .that()
            .resideOutsideOfPackages(
                    "io.dredge.store..", "io.dredge.embedded..", "io.dredge.harness..", "io.dredge.differential..")
            .and()
            .areNotAnnotatedWith(Configuration.class)
            .should()
            .dependOnClassesThat()
            .resideInAPackage("org.springframework.jdbc..")
            .orShould()
            .dependOnClassesThat()
            .areAssignableTo(Statement.class);

    @ArchTest
    static final ArchRule THE_PRODUCT_SEES_NO_QUERY_ENGINE = noClasses()
            .that()
            .resideOutsideOfPackage("io.dredge.harness..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("org.apache.spark..", "org.apache.flink..", "io.trino..", "org.duckdb..");

    private static boolean writes(JavaAccess<?> access) {
        JavaClass owner = access.getTargetOwner();
        return (owner.isAssignableTo(TableAlteration.class)
                        || owner.isAssignableTo(Storage.class)
                        || (owner.isInterface() && owner.getPackageName().startsWith("io.dredge.core")))
                && access.getName()
                        .matches(
                                "(start|write|rewrite|commit|withdraw|put|remove|delete|move|expire|settle|drop|retire|abort)([A-Z].*)?"
                                        + "|applyTo|evolve|changeSchema|partitionBy|sortBy|fastForward");
    }
}

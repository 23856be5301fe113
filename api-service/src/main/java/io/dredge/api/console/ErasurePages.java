package io.dredge.api.console;

import io.dredge.api.Page;
import io.dredge.api.erasure.ErasureViews;
import io.dredge.core.access.Permission;
import io.dredge.core.erasure.state.ErasureStatus;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.service.security.Requires;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@Hidden
@RequestMapping(ConsoleConfiguration.ROOT + "/erasures")
@Requires(Permission.ERASE)
record ErasurePages(ErasureViews views) {
    @GetMapping
    String list(
            @RequestParam(required = false) @Nullable ErasureStatus status,
            @RequestParam(defaultValue = "0") int page,
            Model model) {
        Page.Request request = new Page.Request(page, null);
        model.addAttribute("page", request.of(views.newest(status, request.limit(), request.offset())))
                .addAttribute("status", status)
                .addAttribute("statuses", ErasureStatus.values());
        return "console/erasures";
    }

    @GetMapping("/{id}")
    String erasure(@PathVariable String id, Model model) {
        model.addAttribute("erasure", views.require(id));
        return "console/erasure";
    }

    @GetMapping("/{id}/receipt")
    ResponseEntity<String> receipt(@PathVariable UUID id) {
        return ResponseEntity.ok()
                .contentType(MediaType.APPLICATION_JSON)
                .header(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=receipt-" + id + ".json")
                .body(views.receipt(id)
                        .orElseThrow(() -> new DredgeException(ErrorCode.NOT_FOUND, "There is no such receipt")));
    }
}

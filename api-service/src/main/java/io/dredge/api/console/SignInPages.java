package io.dredge.api.console;

import io.dredge.core.access.Permission;
import io.dredge.service.security.Requires;
import io.dredge.service.security.TokenAuthenticator;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;

@Controller
record SignInPages(ConsoleSessions sessions, TokenAuthenticator tokens) {
    private static final String PAGE = "console/sign-in";

    @GetMapping(ConsoleConfiguration.SIGN_IN)
    String form() {
        return PAGE;
    }

    @PostMapping(ConsoleConfiguration.SIGN_IN)
    ModelAndView signIn(@RequestParam String token, HttpServletRequest request, HttpServletResponse response) {
        Optional<Authentication> user = tokens.authenticate(token.strip());
        if (user.isEmpty()) {
            return new ModelAndView(PAGE, Map.of("refused", true), HttpStatus.UNAUTHORIZED);
        }
        sessions.saveContext(new SecurityContextImpl(user.get()), request, response);
        return PageSupport.seeOther(ConsoleConfiguration.ROOT);
    }

    @PostMapping(ConsoleConfiguration.ROOT + "/sign-out")
    @Requires(value = Permission.VIEW, anywhere = true)
    ModelAndView signOut(HttpServletRequest request, HttpServletResponse response) {
        sessions.saveContext(new SecurityContextImpl(), request, response);
        return PageSupport.seeOther(ConsoleConfiguration.SIGN_IN);
    }
}
